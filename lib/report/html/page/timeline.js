// The timeline of threads and GPU queues. One canvas stays in view, and paints what is scrolled to.
import { firstPassing } from "./blocks.js";
import { commandFor } from "./commands.js";
import { addSection, button, element, note, omissions } from "./dom.js";
import { themed } from "./palette.js";
import { StripPainter } from "./strip_painter.js";
import { Surface, writeWithin } from "./surface.js";
import { paintSelection, paintTimeGrid, steer, timeAxis, zoomButtons } from "./time_view.js";
import { LANE_GAP, groupLanes, isLanePerGroup, layOutBands } from "./timeline_layout.js";
import { blocksAt, tipOfBlocks } from "./timeline_tips.js";
import { sayAmount, sayCount, sayDuration } from "./units.js";

/** @import { Scale, TimeView } from "./time_view.js" */
/** @import { Band, LaneGroup } from "./timeline_layout.js" */

const ROOMY_STRIP = 18;
const COMPACT_STRIP = 6;
const TALLEST_ROOMY_TIMELINE = 2000;

class LaneChart {
    /**
     * @param {TimelineData} timeline
     * @param {TimeView} view
     */
    constructor(timeline, view) {
        this.names = timeline.names;
        this.view = view;
        this.groups = groupLanes(timeline.lanes);
        this.bands = layOutBands(this.groups, ROOMY_STRIP);
        this.isCompact = this.height > TALLEST_ROOMY_TIMELINE;
        this.surface = new Surface("Timeline of threads and GPU queues", 0, (pen) =>
            this.paint(pen),
        );
        this.content = element("div", "", this.surface.canvas);
        this.frame = element("div", "lanes", this.content);
        this.frame.addEventListener("scroll", () => this.surface.repaint());
        new ResizeObserver(() => this.surface.setHeight(this.frame.clientHeight)).observe(
            this.frame,
        );

        steer(view, this.surface);
        this.surface.showTips((x, y) => this.tipAt(x, y));
        this.surface.canvas.addEventListener("click", (event) => this.toggleGroupAt(event.offsetY));
        this.surface.canvas.addEventListener("dblclick", (event) =>
            this.zoomTo(event.offsetX, event.offsetY),
        );
        this.layOut();
    }

    get height() {
        return this.bands[this.bands.length - 1].bottom;
    }

    get stripHeight() {
        return this.isCompact ? COMPACT_STRIP : ROOMY_STRIP;
    }

    layOut() {
        this.bands = layOutBands(this.groups, this.stripHeight);
        this.content.style.height = `${this.height}px`;
        this.surface.repaint();
    }

    /** @param {CanvasRenderingContext2D} pen */
    paint(pen) {
        const { width, height } = this.surface;
        const scale = this.view.scale(width);
        const painter = new StripPainter(pen, scale, this.names, this.stripHeight);
        const scrolled = Math.round(this.frame.scrollTop);
        paintTimeGrid(pen, scale, height);
        for (const band of this.bands) {
            if (band.bottom < scrolled || band.top > scrolled + height) continue;
            const top = band.top - scrolled;
            this.paintLabel(pen, band, top, scale);
            band.lane?.strips.forEach((strip, depth) =>
                painter.paint(strip, top + LANE_GAP / 2 + 0.5 + depth * this.stripHeight),
            );
        }
        paintSelection(pen, this.view, this.surface);
    }

    /**
     * @param {CanvasRenderingContext2D} pen
     * @param {Band} band
     * @param {number} top
     * @param {Scale} scale
     */
    paintLabel(pen, band, top, scale) {
        const height = band.bottom - band.top;
        pen.fillStyle = themed("raised");
        pen.fillRect(0, top, scale.right, band.lane ? 1 : height);
        pen.fillStyle = themed(band.lane ? "muted" : "text");
        const label = isLanePerGroup(this.groups) ? band.group.label : band.lane?.label;
        if (label !== undefined)
            writeWithin(pen, label, 16, top + Math.min(height / 2, 12), scale.left - 22);
        else
            writeWithin(
                pen,
                `${band.group.isOpen ? "▾" : "▸"} ${band.group.label}`,
                5,
                top + height / 2,
                scale.right - 10,
            );
    }

    /** @param {number} y */
    placeAt(y) {
        const fromTop = y + this.frame.scrollTop;
        const band =
            this.bands[
                Math.min(
                    firstPassing(this.bands, (each) => each.bottom > fromTop),
                    this.bands.length - 1,
                )
            ];
        const depth = Math.floor((fromTop - band.top - LANE_GAP / 2) / this.stripHeight);
        return { band, strip: band.lane?.strips[depth] ?? [] };
    }

    /**
     * @param {number} x
     * @param {number} y
     */
    tipAt(x, y) {
        const scale = this.view.scale(this.surface.width);
        const { band, strip } = this.placeAt(y);
        if (x >= scale.left) return tipOfBlocks(blocksAt(strip, scale, x), this.names, scale);
        return band.lane && { title: `${band.lane.label}, ${band.group.label}`, facts: [] };
    }

    /** @param {number} y */
    toggleGroupAt(y) {
        const { band } = this.placeAt(y);
        if (band.lane) return;
        band.group.isOpen = !band.group.isOpen;
        this.layOut();
    }

    /**
     * @param {number} x
     * @param {number} y
     */
    zoomTo(x, y) {
        const blocks = blocksAt(this.placeAt(y).strip, this.view.scale(this.surface.width), x);
        if (!blocks.length) return;
        const { start } = blocks[0];
        const { end } = blocks[blocks.length - 1];
        const margin = (end - start || this.view.length) / 20;
        this.view.show(start - margin, end + margin);
    }
}

/** @param {LaneGroup[]} groups */
function takeCensus(groups) {
    const census = { events: 0, merged: 0, longestMerged: 0, hasUnnamed: false };
    for (const strip of groups.flatMap((group) => group.lanes.flatMap((lane) => lane.strips))) {
        for (const block of strip) {
            census.events += block.count;
            census.hasUnnamed ||= block.name === 0;
            if (!block.mixture) continue;
            census.merged += block.count;
            census.longestMerged = Math.max(census.longestMerged, block.end - block.start);
        }
    }
    return census;
}

/**
 * @param {TimelineData} timeline
 * @param {RunData} run
 * @param {TimeView} view
 */
export function addTimeline(timeline, run, view) {
    const chart = new LaneChart(timeline, view);
    const compact = button("Compact", () => setCompact(!chart.isCompact));
    /** @param {boolean} isCompact */
    const setCompact = (isCompact) => {
        chart.isCompact = isCompact;
        compact.setAttribute("aria-pressed", String(isCompact));
        chart.layOut();
    };
    setCompact(chart.isCompact);

    const census = takeCensus(chart.groups);
    const missing = omissions(
        census.merged &&
            `To fit the page, ${sayCount(census.merged)} of ${sayAmount(census.events, "event")} are merged into ` +
                `blocks of up to ${sayDuration(census.longestMerged)}, striped by the names with the most time. Longer events are exact.`,
        run.parts_left_out &&
            `${sayCount(run.parts_drawn)} of ${sayAmount(run.parts_drawn + run.parts_left_out, "process")} ` +
                "are drawn: an even spread, and those that findings name. --rank picks others.",
        timeline.lanes_left_out &&
            `${sayAmount(timeline.lanes_left_out, "lane")} left out; --rank and --thread pick others.`,
        timeline.too_deep &&
            `${sayAmount(timeline.too_deep, "event")} left out for being nested too deep.`,
        census.hasUnnamed && "The names with the least time are left out.",
    );
    missing?.append(
        " For more detail, zoom in and make a page of that window, or export every event:",
    );

    addSection(
        "timeline",
        "Timeline",
        [element("div", "controls", compact), zoomButtons(view)],
        timeAxis(view),
        chart.frame,
        note(
            `${missing ? "" : `All ${sayAmount(census.events, "event")}, exact. `}Drag to pan; Ctrl+wheel, a drag on the axis ` +
                "or a double click to zoom. Keys: + − ← → 0.",
        ),
        missing,
        missing && commandFor("prof report --format html -o detail.html", run, view),
        missing && commandFor("prof export --to perfetto -o detail.pftrace", run, view),
    );
}
