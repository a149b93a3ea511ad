// A table that sorts, follows the search and, if it is a tree, folds.
import { button, element, note, omissions } from "./dom.js";
import { fillOf, fills } from "./palette.js";
import { isDark, search } from "./state.js";
import { TableRows } from "./table_rows.js";
import { sayAmount, sayBytes, sayCount, sayDuration, sayReal, sayShare } from "./units.js";

/** @import { Row } from "./table_rows.js" */

const ROWS_AT_A_TIME = 200;
const DEEPEST_INDENT = 20;

/** @type {Record<ColumnData["type"], (value: number) => string>} */
const CELL_WORDS = {
    text: String,
    number: String,
    offset: (offset) => `0x${offset.toString(16)}`,
    flag: (flag) => (flag ? "yes" : "no"),
    count: (count) => sayCount(count),
    rare_count: (count) => (count ? sayCount(count) : ""),
    duration: (ns) => sayDuration(ns),
    bytes: (bytes) => sayBytes(bytes),
    real: (real) => sayReal(real),
    share: (share) => sayShare(share),
};

/** The tables whose names are coloured in the charts. */
export const CHARTED_TABLES = ["regions", "tree", "kernels", "functions", "copies"];

/**
 * @param {ColumnData} column
 * @param {Cell} value
 */
function cellElement({ type }, value) {
    if (typeof value === "string") {
        const cell = element("td", type, element("bdi", "", value));
        cell.title = value;
        return cell;
    }
    const cell = element("td", type, value !== null && CELL_WORDS[type](value));
    if (value === null) return cell;
    if (type === "share") cell.style.setProperty("--share", `${Math.min(value, 1) * 100}%`);
    if (type === "duration" || type === "bytes")
        cell.title = `${sayCount(value)} ${type === "bytes" ? type : "ns"}`;
    return cell;
}

export class TableView {
    /** @param {TableData} table */
    constructor(table) {
        this.table = table;
        this.rows = new TableRows(table);
        this.limit = ROWS_AT_A_TIME;
        /** @type {Row[]} */
        this.shown = [];
        this.usedColumns = [...table.columns.keys()].filter(
            (at) =>
                !at ||
                table.rows.some((row) =>
                    table.columns[at].type === "rare_count" ? row[at] : row[at] !== null,
                ),
        );
        this.headings = this.usedColumns.map((at) => this.heading(at));
        this.body = element("tbody");
        this.body.addEventListener("keydown", (event) => this.takeKey(event));
        const grid = element(
            "table",
            "",
            element("thead", "", element("tr", "", ...this.headings)),
            this.body,
        );
        if (this.rows.isTree) grid.role = "treegrid";
        this.footer = element("div");
        const missing = table.row_count - table.rows.length;
        this.element = element(
            "div",
            "",
            element("div", "table-frame", grid),
            this.footer,
            omissions(
                missing &&
                    `${sayCount(missing)} of ${sayAmount(table.row_count, "row")} are left out, by --top or to fit the page. ` +
                        `prof report ${table.key === "tree" ? "--tree " : ""}--format csv gives all.`,
            ),
        );

        const refresh = () => {
            this.limit = ROWS_AT_A_TIME;
            this.rows.applySearch();
            this.render();
        };
        search.watch(refresh);
        isDark.watch(() => this.render());
        refresh();
    }

    /** @param {number} at */
    heading(at) {
        const { heading, type } = this.table.columns[at];
        const cell = element(
            "th",
            type,
            button(heading, () => {
                const risesFirst = ["text", "number", "offset"].includes(type);
                const rises = cell.ariaSort ? cell.ariaSort === "descending" : risesFirst;
                for (const other of this.headings) other.removeAttribute("aria-sort");
                cell.ariaSort = rises ? "ascending" : "descending";
                this.rows.sort(at, rises ? 1 : -1);
                this.render();
            }),
        );
        cell.scope = "col";
        return cell;
    }

    /** @param {boolean} isOpen */
    openAll(isOpen) {
        for (const row of this.rows.all) row.isOpen = isOpen;
        this.render();
    }

    render() {
        const visible = this.rows.visible();
        const colours = fills();
        this.shown = visible.slice(0, this.limit);
        this.body.replaceChildren(...this.shown.map((row) => this.rowElement(row, colours)));
        if (this.rows.isTree && visible.length) this.body.rows[0].tabIndex = 0;

        const more = button(`Show more (${sayCount(visible.length - this.limit)} to go)`, () => {
            const next = this.limit;
            this.limit *= 2;
            this.render();
            this.focusRow(next);
        });
        more.className = "more";
        more.hidden = visible.length <= this.limit;
        this.footer.replaceChildren(visible.length ? more : note("No row matches the search."));
    }

    /**
     * @param {Row} row
     * @param {string[]} colours
     */
    rowElement(row, colours) {
        const cells = this.usedColumns.map((at) =>
            cellElement(this.table.columns[at], row.cells[at]),
        );
        const line = element("tr", row.isMatch ? "" : "context", ...cells);
        line.tabIndex = -1;
        if (CHARTED_TABLES.includes(this.table.key)) {
            const swatch = element("span", "swatch");
            swatch.style.background = colours[fillOf(String(row.cells[0]))];
            cells[0].prepend(swatch);
        }
        if (!this.rows.isTree) return line;

        const twisty = element("span", "twisty");
        twisty.style.marginLeft = `${Math.min(row.depth, DEEPEST_INDENT) * 14}px`;
        cells[0].prepend(twisty);
        line.ariaLevel = String(row.depth + 1);
        if (row.children.length) {
            line.ariaExpanded = String(row.isOpen);
            line.addEventListener(
                "click",
                () => getSelection()?.type === "Range" || this.toggle(row),
            );
        }
        return line;
    }

    /** @param {Row} row */
    toggle(row) {
        row.isOpen = !row.isOpen;
        this.render();
        this.focusRow(this.shown.indexOf(row));
    }

    /** @param {number} index */
    focusRow(index) {
        this.body.rows[index]?.focus();
    }

    /** @param {KeyboardEvent} event */
    takeKey(event) {
        const index = [...this.body.rows].findIndex((line) => line === event.target);
        const row = this.shown[index];
        if (!row || event.altKey) return;
        const isOpen = row.children.length > 0 && row.isOpen;
        const isClosed = row.children.length > 0 && !row.isOpen;
        if (
            event.key === "Enter" ||
            event.key === (isOpen ? "ArrowLeft" : isClosed && "ArrowRight")
        )
            this.toggle(row);
        else if (event.key === "ArrowDown" || (event.key === "ArrowRight" && isOpen))
            this.focusRow(index + 1);
        else if (event.key === "ArrowUp") this.focusRow(index - 1);
        else if (event.key === "ArrowLeft" && row.parent)
            this.focusRow(this.shown.indexOf(row.parent));
        else return;
        event.preventDefault();
    }
}
