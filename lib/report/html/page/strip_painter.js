// Paints one strip of the timeline. Events too narrow to see, and those that were merged, become
// stripes: one for each name, as thick as its share of the time, and paler where nothing ran.
import { firstPassing } from "./blocks.js";
import { FILL_DIMMED, FILL_OF_OTHERS, fills, inkOn, searchedFillOf } from "./palette.js";
import { search } from "./state.js";
import { writeWithin } from "./surface.js";

/** @import { Block } from "./blocks.js" */
/** @import { Scale } from "./time_view.js" */

export const NARROWEST_BOX = 3;
const LOWEST_LABELLED_STRIP = 14;

export class StripPainter {
    /**
     * @param {CanvasRenderingContext2D} pen
     * @param {Scale} scale
     * @param {string[]} names
     * @param {number} height
     */
    constructor(pen, scale, names, height) {
        this.pen = pen;
        this.scale = scale;
        this.names = names;
        this.height = height - 1;
        this.colours = fills();
        this.fillOfOthers = search.value ? FILL_DIMMED : FILL_OF_OTHERS;
        this.fillsOfNames = new Int8Array(names.length).fill(-1);
        this.fillsOfNames[0] = this.fillOfOthers;
        this.weights = new Float64Array(this.colours.length);
        this.top = 0;
        this.paintedUpTo = 0;
    }

    /** @param {number} name */
    fillOf(name) {
        if (this.fillsOfNames[name] < 0) this.fillsOfNames[name] = searchedFillOf(this.names[name]);
        return this.fillsOfNames[name];
    }

    /**
     * @param {Block[]} blocks
     * @param {number} top
     */
    paint(blocks, top) {
        const { start, end, nsPerPixel } = this.scale;
        const narrowest = NARROWEST_BOX * nsPerPixel;
        this.top = top;
        this.paintedUpTo = this.scale.left;
        for (
            let at = firstPassing(blocks, (block) => block.end >= start);
            blocks[at]?.start <= end;

        ) {
            const first = blocks[at];
            let next = at + 1;
            while (blocks[next]?.end - first.start < narrowest) next++;
            if (first.count === 1 && first.busy >= narrowest) this.paintBox(first);
            else this.paintStripes(blocks, at, next);
            at = next;
        }
    }

    /** @param {Block} block */
    paintBox(block) {
        const { pen, scale } = this;
        const left = Math.max(Math.round(scale.xOf(block.start)), this.paintedUpTo);
        this.paintedUpTo = Math.min(Math.round(scale.xOf(block.end)), scale.right + 1);
        const width = this.paintedUpTo - left;
        const fill = this.fillOf(block.name);
        pen.fillStyle = this.colours[fill];
        pen.fillRect(left, this.top, Math.max(width - 0.5, 0), this.height);
        if (this.height < LOWEST_LABELLED_STRIP) return;
        pen.fillStyle = inkOn(fill);
        writeWithin(
            pen,
            this.names[block.name],
            left + 4,
            this.top + this.height / 2 + 0.5,
            width - 7,
        );
    }

    /** @param {Block} block */
    weigh(block) {
        const weight = block.busy + block.count;
        if (!block.mixture) {
            this.weights[this.fillOf(block.name)] += weight;
            return;
        }
        let rest = 1;
        for (const { name, share } of block.mixture) {
            this.weights[this.fillOf(name)] += weight * share;
            rest -= share;
        }
        if (rest > 0.01) this.weights[this.fillOfOthers] += weight * rest;
    }

    /**
     * @param {Block[]} blocks
     * @param {number} first
     * @param {number} end
     */
    paintStripes(blocks, first, end) {
        const { pen, scale, weights } = this;
        let busy = 0;
        weights.fill(0);
        for (let at = first; at < end; at++) {
            this.weigh(blocks[at]);
            busy += blocks[at].busy;
        }
        const left = Math.max(
            Math.min(Math.round(scale.xOf(blocks[first].start)), scale.right - 1),
            scale.left,
        );
        this.paintedUpTo = Math.max(
            Math.min(Math.round(scale.xOf(blocks[end - 1].end)), scale.right),
            left + 1,
        );
        const width = this.paintedUpTo - left;
        const total = weights.reduce((sum, weight) => sum + weight);
        // Instants take no time, and yet must show.
        pen.globalAlpha = busy ? Math.min(0.45 + (0.55 * busy) / (width * scale.nsPerPixel), 1) : 1;
        let y = this.top;
        weights.forEach((weight, fill) => {
            if (!weight) return;
            pen.fillStyle = this.colours[fill];
            pen.fillRect(left, y, width, (this.height * weight) / total);
            y += (this.height * weight) / total;
        });
        pen.globalAlpha = 1;
    }
}
