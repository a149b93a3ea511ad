// Groups the timeline's lanes by process, and gives each its place from the top.
import { readStrip, repack } from "./blocks.js";
import { sayProcess } from "./units.js";

/** @import { Block } from "./blocks.js" */
/** @typedef {{label: string, strips: Block[][]}} Lane */
/** @typedef {{label: string, lanes: Lane[], isOpen: boolean}} LaneGroup */
/** @typedef {{top: number, bottom: number, group: LaneGroup, lane: Lane | null}} Band a lane, or a group's heading */

const GROUP_HEADING_HEIGHT = 22;
const LEAST_LANE_HEIGHT = 13;
export const LANE_GAP = 5;

/** @type {Record<LaneData["kind"], {tier: number, order: number, suffix: string}>} */
const LANE_KINDS = {
    regions: { tier: 0, order: 0, suffix: "" },
    calls: { tier: 0, order: 1, suffix: " · API calls" },
    ranges: { tier: 0, order: 2, suffix: " · ranges" },
    marks: { tier: 0, order: 3, suffix: " · marks" },
    track: { tier: 1, order: 0, suffix: "" },
    gpu: { tier: 2, order: 0, suffix: "" },
};

/**
 * @param {LaneData} a
 * @param {LaneData} b
 */
function compareLanes(a, b) {
    const [kindA, kindB] = [LANE_KINDS[a.kind], LANE_KINDS[b.kind]];
    return (
        (a.rank ?? -1) - (b.rank ?? -1) ||
        a.part - b.part ||
        a.pid - b.pid ||
        kindA.tier - kindB.tier ||
        (a.kind === "gpu" ? a.label.localeCompare(b.label, "en", { numeric: true }) : 0) ||
        a.id - b.id ||
        kindA.order - kindB.order
    );
}

/**
 * Threads often share their program's name, and then get the id that --thread takes.
 * @param {LaneData} lane
 * @param {LaneData[]} lanes
 */
function labelOfLane(lane, lanes) {
    const { tier, suffix } = LANE_KINDS[lane.kind];
    const hasNamesake = lanes.some(
        (other) =>
            other.part === lane.part &&
            other.pid === lane.pid &&
            other.id !== lane.id &&
            other.label === lane.label &&
            LANE_KINDS[other.kind].tier === tier,
    );
    return `${lane.label}${hasNamesake ? ` #${lane.id}` : ""}${suffix}`;
}

/** @param {LaneData[]} lanes */
export function groupLanes(lanes) {
    /** @type {Map<string, LaneGroup>} */
    const groups = new Map();
    for (const lane of [...lanes].sort(compareLanes)) {
        const key = `${lane.part} ${lane.rank} ${lane.pid}`;
        const label = lane.host ? `${sayProcess(lane)} on ${lane.host}` : sayProcess(lane);
        const group = groups.get(key) ?? { label, lanes: [], isOpen: true };
        groups.set(key, group);
        const strips = lane.strips.map(readStrip);
        const nests = lane.kind === "regions" || lane.kind === "track";
        group.lanes.push({
            label: labelOfLane(lane, lanes),
            strips: nests ? strips : repack(strips),
        });
    }
    return [...groups.values()];
}

/**
 * As in plain MPI, where the lanes can go by their processes' names and need no headings.
 * @param {LaneGroup[]} groups
 */
export function isLanePerGroup(groups) {
    return groups.length > 1 && groups.every((group) => group.lanes.length === 1);
}

/**
 * @param {LaneGroup[]} groups
 * @param {number} stripHeight
 */
export function layOutBands(groups, stripHeight) {
    /** @type {Band[]} */
    const bands = [];
    let top = 0;
    const hasHeadings = !isLanePerGroup(groups);
    for (const group of groups) {
        for (const lane of hasHeadings
            ? [null, ...(group.isOpen ? group.lanes : [])]
            : group.lanes) {
            const height = lane
                ? Math.max(lane.strips.length * stripHeight, LEAST_LANE_HEIGHT) + LANE_GAP
                : GROUP_HEADING_HEIGHT;
            bands.push({ top, bottom: top + height, group, lane });
            top += height;
        }
    }
    return bands;
}
