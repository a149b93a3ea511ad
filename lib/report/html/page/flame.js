// The flame graph, with callers on top.
import { addSection, choices, element, note, omissions } from "./dom.js";
import { FILL_DIMMED, FILL_OF_OTHERS, fills, inkOn, searchedFillOf, themed } from "./palette.js";
import { Surface, writeWithin } from "./surface.js";
import { sayCount, sayShare } from "./units.js";

/** @import { FlameNode, FlameTree } from "./flame_trees.js" */
/** @import { Tip } from "./tooltip.js" */
/** @typedef {{node: FlameNode, row: number, left: number, width: number, isRest?: boolean}} FlameBox in shares of the chart's width */

const FLAME_ROW = 21;
const MOST_FLAME_ROWS = 200;
const MOST_CALLERS_SHOWN = 20;
const NARROWEST_SHARE = 1 / 1500;

/** @param {FlameNode} node */
function valueOfChildren(node) {
    return node.children.reduce((sum, child) => sum + child.value, 0);
}

/**
 * Stands for children too narrow to draw, which would else look like their parent's self time.
 * @param {FlameNode} parent
 * @param {FlameNode[]} children
 */
function restOf(parent, children) {
    const rest = {
        name: `(${sayCount(children.length)} smaller)`,
        value: 0,
        calls: 0,
        parent,
        children,
    };
    rest.value = valueOfChildren(rest);
    return rest;
}

/**
 * Row by row, and from the left.
 * @param {FlameNode} focus the node that takes the whole width
 */
function layOutFlame(focus) {
    const path = [focus];
    while (path[0].parent && path.length <= MOST_CALLERS_SHOWN) path.unshift(path[0].parent);
    /** @type {FlameBox[]} */
    const boxes = path.map((node, row) => ({ node, row, left: 0, width: 1 }));
    for (
        let at = boxes.length - 1;
        at < boxes.length && boxes[at].row + 1 < MOST_FLAME_ROWS;
        at++
    ) {
        const { node, row, width } = boxes[at];
        const perValue = width / Math.max(node.value, valueOfChildren(node));
        let { left } = boxes[at];
        if (boxes[at].isRest) continue;
        const wide = node.children
            .sort((a, b) => b.value - a.value)
            .filter((child) => child.value * perValue >= NARROWEST_SHARE);
        for (const child of wide) {
            boxes.push({ node: child, row: row + 1, left, width: child.value * perValue });
            left += child.value * perValue;
        }
        const rest = restOf(node, node.children.slice(wide.length));
        if (rest.value * perValue >= NARROWEST_SHARE)
            boxes.push({
                node: rest,
                row: row + 1,
                left,
                width: rest.value * perValue,
                isRest: true,
            });
    }
    return boxes;
}

/** @param {FlameBox} box */
function fillOfBox({ node, isRest }) {
    if (!node.parent) return FILL_DIMMED;
    return isRest ? FILL_OF_OTHERS : searchedFillOf(node.name);
}

class FlameChart {
    /** @param {FlameTree} tree */
    constructor(tree) {
        this.tree = tree;
        this.boxes = layOutFlame(tree.root);
        /** Where the keyboard is. */
        this.cursor = tree.root;
        this.surface = new Surface("Flame graph", 0, (pen) => this.paint(pen));
        this.surface.showTips((x, y) => this.tipOf(this.boxAt(x, y)?.node));
        const { canvas } = this.surface;
        canvas.addEventListener("click", (event) =>
            this.zoomTo(this.boxAt(event.offsetX, event.offsetY)?.node),
        );
        for (const type of ["focus", "blur"])
            canvas.addEventListener(type, () => this.surface.repaint());
        this.surface.takeKeys({
            ArrowUp: () => this.moveTo(this.cursor.parent),
            ArrowDown: () => this.moveTo(this.cursor.children[0]),
            ArrowLeft: () => this.moveAlongRow(-1),
            ArrowRight: () => this.moveAlongRow(1),
            Enter: () => this.zoomTo(this.cursor),
            Escape: () => this.zoomTo(this.tree.root),
        });
    }

    /** @param {FlameNode | undefined} node */
    zoomTo(node) {
        if (!node) return;
        this.cursor = node;
        this.boxes = layOutFlame(node);
        this.surface.setHeight((this.boxes[this.boxes.length - 1].row + 1) * FLAME_ROW);
        this.surface.repaint();
    }

    /** @param {FlameNode | null | undefined} node */
    moveTo(node) {
        const box = this.boxes.find((each) => each.node === node);
        if (!box) return;
        this.cursor = box.node;
        this.surface.showTipAt(
            this.tipOf(box.node),
            box.left * this.surface.width,
            (box.row + 0.5) * FLAME_ROW,
        );
        this.surface.repaint();
    }

    /** @param {number} step */
    moveAlongRow(step) {
        const at = this.boxes.findIndex((box) => box.node === this.cursor);
        const next = this.boxes[at + step];
        this.moveTo(next?.row === this.boxes[at].row ? next.node : this.cursor);
    }

    /**
     * @param {number} x
     * @param {number} y
     */
    boxAt(x, y) {
        const share = x / this.surface.width;
        return this.boxes.find(
            ({ row, left, width }) =>
                row === Math.floor(y / FLAME_ROW) && left <= share && share < left + width,
        );
    }

    /**
     * @param {FlameNode | undefined} node
     * @returns {Tip | null}
     */
    tipOf(node) {
        if (!node) return null;
        const { root, say } = this.tree;
        /** @type {Tip["facts"]} */
        const facts = [
            ["total", say(node.value)],
            ["self", say(node.self ?? Math.max(node.value - valueOfChildren(node), 0))],
            ["of all", sayShare(node.value / root.value)],
        ];
        if (node.calls) facts.push(["calls", sayCount(node.calls)]);
        return { title: node.name, facts };
    }

    /** @param {CanvasRenderingContext2D} pen */
    paint(pen) {
        const colours = fills();
        const chartWidth = this.surface.width;
        const showsCursor = this.surface.canvas.matches(":focus-visible");
        pen.strokeStyle = themed("text");
        pen.lineWidth = 2;
        for (const box of this.boxes) {
            const { node } = box;
            const [x, y, width] = [
                box.left * chartWidth,
                box.row * FLAME_ROW,
                box.width * chartWidth,
            ];
            const fill = fillOfBox(box);
            pen.fillStyle = colours[fill];
            pen.fillRect(x, y, Math.max(width - 1, width / 2), FLAME_ROW - 1);
            pen.fillStyle = inkOn(fill);
            const label = `${node.name}  ${this.tree.say(node.value)}`;
            const fits = width > 60 && pen.measureText(label).width < width - 9;
            writeWithin(pen, fits ? label : node.name, x + 5, y + FLAME_ROW / 2, width - 9);
            if (showsCursor && node === this.cursor)
                pen.strokeRect(x + 1, y + 1, Math.max(width - 3, 1), FLAME_ROW - 3);
        }
    }
}

/** @param {FlameTree[]} trees */
export function addFlameGraph(trees) {
    const chart = new FlameChart(trees[0]);
    const remarks = element("div");
    const chooser = choices(
        trees.map(({ label }) => label),
        (index) => {
            chart.tree = trees[index];
            chart.zoomTo(chart.tree.root);
            remarks.replaceChildren(omissions(chart.tree.omitted) ?? "");
        },
    );
    addSection(
        "flame",
        "Flame graph",
        [chooser],
        element("div", "flame", chart.surface.canvas),
        note("Click a box to zoom in, and one above it to go back. Keys: arrows, Enter, Esc."),
        remarks,
    );
}
