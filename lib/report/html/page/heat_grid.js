// A grid of coloured cells, for the heat map and the matrix of messages.
import { element } from "./dom.js";
import { heatColour, themed } from "./palette.js";
import { isDark } from "./state.js";
import { Surface, writeWithin } from "./surface.js";
import { roundStep } from "./units.js";

/** @import { Tip } from "./tooltip.js" */

/**
 * @typedef {object} GridModel
 * @property {string} description
 * @property {number} rows
 * @property {number} columns
 * @property {(width: number) => {left: number, cellWidth: number, cellHeight: number}} measure
 * @property {(row: number, column: number) => number} level from -1 to 1
 * @property {(row: number) => string} rowLabel
 * @property {(column: number) => string} columnLabel
 * @property {(row: number, column: number) => Tip} tip
 * @property {(row: number) => boolean} [isDimmed]
 */

const GRID_TOP = 20;
const NARROWEST_CELL = 2;

export class HeatGrid {
    /** @param {GridModel} model */
    constructor(model) {
        this.model = model;
        /** Where the keyboard is. */
        this.cursor = { row: 0, column: 0 };
        this.surface = new Surface(model.description, 0, (pen) => this.paint(pen));
        this.surface.showTips((x, y) => this.tipAt(x, y));
        this.surface.takeKeys({
            ArrowUp: () => this.move(-1, 0),
            ArrowDown: () => this.move(1, 0),
            ArrowLeft: () => this.move(0, -1),
            ArrowRight: () => this.move(0, 1),
        });
        for (const type of ["focus", "blur"])
            this.surface.canvas.addEventListener(type, () => this.surface.repaint());
    }

    /** Columns too narrow to see are painted together, as the highest of them. */
    get geometry() {
        const sizes = this.model.measure(this.surface.width);
        return { ...sizes, together: Math.ceil(NARROWEST_CELL / sizes.cellWidth) };
    }

    /**
     * @param {number} row
     * @param {number} first
     * @param {number} count
     */
    highestColumn(row, first, count) {
        let highest = first;
        for (
            let column = first + 1;
            column < Math.min(first + count, this.model.columns);
            column++
        ) {
            if (this.model.level(row, column) > this.model.level(row, highest)) highest = column;
        }
        return highest;
    }

    /**
     * @param {number} x
     * @param {number} y
     */
    tipAt(x, y) {
        const { left, cellWidth, cellHeight, together } = this.geometry;
        const row = Math.floor((y - GRID_TOP) / cellHeight);
        const column = Math.floor((x - left) / cellWidth / together) * together;
        if (row < 0 || row >= this.model.rows || column >= this.model.columns) return null;
        if (column < 0) return { title: this.model.rowLabel(row), facts: [] };
        return this.model.tip(row, this.highestColumn(row, column, together));
    }

    /**
     * @param {number} down
     * @param {number} right
     */
    move(down, right) {
        const { left, cellWidth, cellHeight } = this.geometry;
        const row = Math.max(0, Math.min(this.cursor.row + down, this.model.rows - 1));
        const column = Math.max(0, Math.min(this.cursor.column + right, this.model.columns - 1));
        this.cursor = { row, column };
        this.surface.showTipAt(
            this.model.tip(row, column),
            left + (column + 0.5) * cellWidth,
            GRID_TOP + (row + 0.5) * cellHeight,
        );
        this.surface.repaint();
    }

    /** @param {CanvasRenderingContext2D} pen */
    paintLabels(pen) {
        const { model } = this;
        const { left, cellWidth, cellHeight } = this.geometry;
        pen.fillStyle = themed("muted");
        pen.textAlign = "center";
        const columnStep = roundStep(
            (pen.measureText(model.columnLabel(model.columns - 1)).width + 14) / cellWidth,
        );
        for (let column = 0; column < model.columns; column += columnStep) {
            const x = left + (column + 0.5) * cellWidth;
            const label = model.columnLabel(column);
            if (x + pen.measureText(label).width / 2 <= this.surface.width)
                pen.fillText(label, x, GRID_TOP / 2);
        }
        pen.textAlign = "right";
        for (let row = 0; row < model.rows; row += roundStep(14 / cellHeight)) {
            writeWithin(
                pen,
                model.rowLabel(row),
                left - 8,
                GRID_TOP + (row + 0.5) * cellHeight,
                left - 10,
            );
        }
    }

    /** @param {CanvasRenderingContext2D} pen */
    paint(pen) {
        const { model, cursor } = this;
        const { left, cellWidth, cellHeight, together } = this.geometry;
        this.surface.setHeight(Math.ceil(GRID_TOP + model.rows * cellHeight + 4));
        this.paintLabels(pen);
        /** @param {number} column */
        const xOf = (column) => Math.round(left + Math.min(column, model.columns) * cellWidth);
        /** @param {number} row */
        const yOf = (row) => Math.round(GRID_TOP + row * cellHeight);
        for (let row = 0; row < model.rows; row++) {
            pen.globalAlpha = model.isDimmed?.(row) ? 0.2 : 1;
            for (let column = 0; column < model.columns; column += together) {
                pen.fillStyle = heatColour(
                    model.level(row, this.highestColumn(row, column, together)),
                );
                pen.fillRect(
                    xOf(column),
                    yOf(row),
                    xOf(column + together) - xOf(column) - Number(cellWidth > 8),
                    yOf(row + 1) - yOf(row) - Number(cellHeight > 8),
                );
            }
        }
        pen.globalAlpha = 1;
        pen.strokeStyle = themed("text");
        if (this.surface.canvas.matches(":focus-visible"))
            pen.strokeRect(xOf(cursor.column), yOf(cursor.row), cellWidth, cellHeight);
    }
}

/** The colours from a lowest level up to 1, between the words for both ends. */
export class HeatLegend {
    constructor() {
        this.lowest = 0;
        this.ramp = element("span", "ramp");
        this.element = element("p", "note legend");
        isDark.watch(() => this.paint());
    }

    /**
     * @param {number} lowest
     * @param {string} low
     * @param {string} high
     */
    show(lowest, low, high) {
        this.lowest = lowest;
        this.element.replaceChildren(low, this.ramp, high);
        this.paint();
    }

    paint() {
        const levels = this.lowest < 0 ? [-1, 0, 1] : [0, 1];
        this.ramp.style.background = `linear-gradient(to right, ${levels.map(heatColour).join(", ")})`;
    }
}
