// Builds the page from its data. A section with nothing to show is left out.
import { addCounters } from "./counters.js";
import { byId } from "./dom.js";
import { addFlameGraph } from "./flame.js";
import { flameTreesOf } from "./flame_trees.js";
import { addHeatMap } from "./heat_map.js";
import { addMatrix } from "./matrix.js";
import { fillOf } from "./palette.js";
import { addFindings, addSummary } from "./summary.js";
import { CHARTED_TABLES } from "./table_view.js";
import { addCallTree, addTables } from "./tables.js";
import { TimeView } from "./time_view.js";
import { addTimeline } from "./timeline.js";
import { connectToolbar } from "./toolbar.js";

/** @param {PageData} data */
function dealColours(data) {
    for (const { key, rows } of data.tables) {
        if (CHARTED_TABLES.includes(key)) rows.forEach(([name]) => fillOf(String(name)));
    }
    data.timeline?.names.forEach(fillOf);
}

/** @param {PageData} data */
function buildPage(data) {
    const view = new TimeView(data.run);
    const flameTrees = flameTreesOf(data);
    const tree = data.tables.find((table) => table.key === "tree");
    const tables = data.tables.filter((table) => table !== tree);

    connectToolbar();
    dealColours(data);
    addSummary(data.run);
    if (data.findings.length) addFindings(data);
    if (data.timeline) addTimeline(data.timeline, data.run, view);
    if (data.counters) addCounters(data.counters, data.run, view);
    if (flameTrees.length) addFlameGraph(flameTrees);
    if (tree) addCallTree(tree);
    if (data.heat_map) addHeatMap(data.heat_map);
    if (data.matrix) addMatrix(data.matrix);
    if (tables.length) addTables(tables);
}

buildPage(JSON.parse(byId("data").textContent));
