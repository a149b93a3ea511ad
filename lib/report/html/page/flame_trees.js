// The trees that a flame graph can show.
import { sayAmount, sayDuration } from "./units.js";

/** @typedef {{name: string, value: number, calls: number, self?: number, parent: FlameNode | null, children: FlameNode[]}} FlameNode */
/** @typedef {{label: string, root: FlameNode, say: (value: number) => string, omitted: string}} FlameTree */

/**
 * @param {FlameNode | null} parent
 * @param {string} name
 * @param {number} value
 */
function addFlameNode(parent, name, value, calls = 0) {
    /** @type {FlameNode} */
    const node = { name, value, calls, parent, children: [] };
    if (value) parent?.children.push(node);
    if (parent && !parent.parent) parent.value += value;
    return node;
}

/**
 * @param {TableData} tree
 * @param {string} label
 * @param {string} heading of the column that gives the widths
 * @param {string} selfHeading
 * @returns {FlameTree}
 */
function treeOfRegions(tree, label, heading, selfHeading) {
    const [valueAt, selfAt, callsAt] = [heading, selfHeading, "calls"].map((wanted) =>
        tree.columns.findIndex((column) => column.heading === wanted),
    );
    const path = [addFlameNode(null, "all threads", 0)];
    for (const row of tree.rows) {
        const depth = Number(row[tree.columns.length]);
        path[depth + 1] = addFlameNode(
            path[depth],
            String(row[0]),
            Number(row[valueAt] ?? 0),
            Number(row[callsAt]),
        );
        path[depth + 1].self = Number(row[selfAt]);
    }
    const missing = tree.row_count - tree.rows.length;
    return {
        label,
        root: path[0],
        say: sayDuration,
        omitted: missing ? `${sayAmount(missing, "call path")} left out, as in the call tree.` : "",
    };
}

/**
 * @param {SamplesData} samples
 * @returns {FlameTree}
 */
function treeOfSamples(samples) {
    const nodes = [addFlameNode(null, "all samples", 0)];
    for (const [parent, name, count] of samples.nodes)
        nodes.push(addFlameNode(nodes[parent], samples.names[name], count));
    const isCut = samples.stacks_left_out || samples.cut_short;
    return {
        label: "CPU samples",
        root: nodes[0],
        say: (count) => sayAmount(count, "sample"),
        omitted: isCut
            ? "The rarest stacks count for their callers. prof export --to folded gives all."
            : "",
    };
}

/** @param {PageData} data */
export function flameTreesOf(data) {
    const tree = data.tables.find((table) => table.key === "tree");
    const trees = tree
        ? [
              treeOfRegions(tree, "Regions", "total", "self"),
              treeOfRegions(tree, "GPU time", "gpu", "gpu-self"),
          ]
        : [];
    if (data.samples) trees.push(treeOfSamples(data.samples));
    return trees.filter(({ root }) => root.value > 0);
}
