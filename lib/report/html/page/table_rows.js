// The rows of a table as a tree, in which a flat table has only the top level. Nothing recurses,
// because call paths can be very deep.
import { matchesSearch, search } from "./state.js";

/**
 * @typedef {object} Row
 * @property {Cell[]} cells
 * @property {number} depth
 * @property {Row | null} parent
 * @property {Row[]} children
 * @property {boolean} isOpen
 * @property {boolean} isMatch
 * @property {boolean} leadsToMatch
 */

const ROWS_AT_FIRST = 24;

/**
 * @param {Cell} a
 * @param {Cell} b
 * @param {number} direction 1 or -1; an empty cell is last either way
 */
function compareCells(a, b, direction) {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (Number(a > b) - Number(a < b));
}

export class TableRows {
    /** @param {TableData} table */
    constructor(table) {
        /** @type {Row[]} */
        this.tops = [];
        /** @type {Row[]} */
        const path = [];
        /** Parents come before their children. */
        this.all = table.rows.map((cells) => {
            const depth = Number(cells[table.columns.length] ?? 0);
            const parent = depth ? path[depth - 1] : null;
            path[depth] = {
                cells,
                depth,
                parent,
                children: [],
                isOpen: false,
                isMatch: true,
                leadsToMatch: false,
            };
            (parent?.children ?? this.tops).push(path[depth]);
            return path[depth];
        });
        this.isTree = this.tops.length < this.all.length;
        this.totalAt = table.columns.findIndex((column) => column.heading === "total");
    }

    /** Opens the paths with the most time, until a screen is full. */
    openLargest() {
        for (const row of this.all) row.isOpen = false;
        let shown = this.tops.length;
        const parents = this.all.filter((row) => row.children.length);
        for (const row of parents.sort((a, b) =>
            compareCells(a.cells[this.totalAt], b.cells[this.totalAt], -1),
        )) {
            if (shown >= ROWS_AT_FIRST) return;
            row.isOpen = row.parent?.isOpen ?? true;
            if (row.isOpen) shown += row.children.length;
        }
    }

    /** Finds what the search asks for, and opens the paths to it. */
    applySearch() {
        for (const row of this.all) {
            row.isMatch =
                !search.value ||
                row.cells.some((cell) => typeof cell === "string" && matchesSearch(cell));
            row.leadsToMatch = false;
        }
        for (const row of [...this.all].reverse()) {
            if (row.parent && (row.isMatch || row.leadsToMatch)) row.parent.leadsToMatch = true;
            row.isOpen = row.leadsToMatch;
        }
        if (!search.value) this.openLargest();
    }

    /**
     * @param {number} column
     * @param {number} direction
     */
    sort(column, direction) {
        for (const siblings of [this.tops, ...this.all.map((row) => row.children)]) {
            siblings.sort((a, b) => compareCells(a.cells[column], b.cells[column], direction));
        }
    }

    /** A search hides all but its matches, the paths to them, and what lies inside them. */
    visible() {
        const rows = [];
        const waiting = [...this.tops].reverse().map((row) => ({ row, isInMatch: false }));
        for (let next = waiting.pop(); next; next = waiting.pop()) {
            const { row } = next;
            const isInMatch = next.isInMatch || row.isMatch;
            if (!isInMatch && !row.leadsToMatch) continue;
            rows.push(row);
            if (!row.isOpen) continue;
            for (const child of [...row.children].reverse())
                waiting.push({ row: child, isInMatch });
        }
        return rows;
    }
}
