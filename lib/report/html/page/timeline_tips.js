// What the timeline says of the blocks under the pointer.
import { firstPassing } from "./blocks.js";
import { NARROWEST_BOX } from "./strip_painter.js";
import { sayAmount, sayDuration, sayMoment, sayShare } from "./units.js";

/** @import { Block } from "./blocks.js" */
/** @import { Scale } from "./time_view.js" */
/** @import { Tip } from "./tooltip.js" */

const NAMES_IN_A_TIP = 4;

/**
 * The block at a place if it can be seen alone, and else all that are near.
 * @param {Block[]} strip
 * @param {Scale} scale
 * @param {number} x
 */
export function blocksAt(strip, scale, x) {
    const ns = scale.timeAt(x);
    const narrowest = NARROWEST_BOX * scale.nsPerPixel;
    const near = strip.slice(
        firstPassing(strip, (block) => block.end >= ns - narrowest),
        firstPassing(strip, (block) => block.start > ns + narrowest),
    );
    /** @param {Block} block */
    const isNarrow = (block) => block.end - block.start < narrowest;
    const hit = near.find((block) => !isNarrow(block) && block.start <= ns && ns <= block.end);
    return hit ? [hit] : near.filter(isNarrow);
}

/**
 * @param {Block[]} blocks
 * @param {string[]} names
 * @returns {Tip["facts"]}
 */
function sharesOfNames(blocks, names) {
    /** @type {Map<number, number>} */
    const weights = new Map();
    let total = 0;
    for (const block of blocks) {
        const weight = block.busy + block.count;
        total += weight;
        for (const { name, share } of block.mixture ?? [{ name: block.name, share: 1 }]) {
            weights.set(name, (weights.get(name) ?? 0) + weight * share);
        }
    }
    return [...weights]
        .sort((a, b) => b[1] - a[1])
        .slice(0, NAMES_IN_A_TIP)
        .map(([name, weight]) => [names[name], sayShare(weight / total)]);
}

/**
 * @param {Block[]} blocks
 * @param {string[]} names
 * @param {Scale} scale
 * @returns {Tip | null}
 */
export function tipOfBlocks(blocks, names, scale) {
    if (!blocks.length) return null;
    const { start, name } = blocks[0];
    const length = blocks[blocks.length - 1].end - start;
    const count = blocks.reduce((sum, block) => sum + block.count, 0);
    /** @type {Tip["facts"]} */
    const facts = [
        [
            length ? "start" : "at",
            sayMoment(start, Math.min(scale.nsPerPixel, length / 100 || Infinity)),
        ],
    ];
    if (length) facts.push([count === 1 ? "duration" : "span", sayDuration(length)]);
    if (count === 1) return { title: names[name], facts };

    const busy = blocks.reduce((sum, block) => sum + block.busy, 0);
    if (busy) facts.push(["time in them", sayDuration(busy)]);
    const how = blocks.some((block) => block.mixture) ? "merged" : "zoom in to part them";
    return {
        title: `${sayAmount(count, "event")} (${how})`,
        facts: [...facts, ...sharesOfNames(blocks, names)],
    };
}
