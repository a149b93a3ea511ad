// The timeline's strips. A block is one event, or many that were merged.
import { VarintReader } from "./varints.js";

/**
 * @typedef {object} Block
 * @property {number} start
 * @property {number} end
 * @property {number} name of the event, or the one with the most time
 * @property {number} count
 * @property {number} busy the sum of the events' durations
 * @property {{name: number, share: number}[] | null} mixture if merged: the names with the most time
 */

const NAMES_IN_A_BLOCK = 3;
const WHOLE_SHARE = 255;

/**
 * @param {VarintReader} reader
 * @param {Block} block
 */
function readMixture(reader, block) {
    block.count = reader.varint();
    block.busy = reader.varint();
    block.mixture = [{ name: block.name, share: reader.byte() / WHOLE_SHARE }];
    for (let i = 1; i < NAMES_IN_A_BLOCK; i++) {
        const share = reader.byte() / WHOLE_SHARE;
        if (share) block.mixture.push({ name: reader.varint(), share });
    }
}

/** @param {string} binary */
export function readStrip(binary) {
    /** @type {Block[]} */
    const blocks = [];
    const reader = new VarintReader(binary);
    for (let end = 0; !reader.isAtEnd; ) {
        const start = end + reader.varint();
        end = start + reader.varint();
        const nameAndIsMerged = reader.varint();
        /** @type {Block} */
        const block = {
            start,
            end,
            name: nameAndIsMerged >> 1,
            count: 1,
            busy: end - start,
            mixture: null,
        };
        if (nameAndIsMerged & 1) readMixture(reader, block);
        blocks.push(block);
    }
    return blocks;
}

/**
 * Events that do not nest get a further strip when they are stored out of order, too. This keeps
 * only those that overlaps call for.
 * @param {Block[][]} strips
 */
export function repack(strips) {
    if (strips.length < 2) return strips;
    /** @type {Block[][]} */
    const packed = [];
    for (const block of strips.flat().sort((a, b) => a.start - b.start || b.end - a.end)) {
        const free = packed.find((strip) => strip[strip.length - 1].end <= block.start);
        if (free) free.push(block);
        else packed.push([block]);
    }
    return packed;
}

/**
 * The index of the first item that passes a test which all later ones pass too; else the length.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} passes
 */
export function firstPassing(items, passes) {
    let low = 0;
    for (let high = items.length; low < high; ) {
        const middle = (low + high) >> 1;
        if (passes(items[middle])) high = middle;
        else low = middle + 1;
    }
    return low;
}
