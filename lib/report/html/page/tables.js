// The sections that are tables: the call tree, and all the others behind a row of buttons.
import { addSection, button, choices, element } from "./dom.js";
import { TableView } from "./table_view.js";

/** For the keys that do not read well as they are. */
const TABLE_TITLES = new Map([
    ["region_kernels", "Kernels by region"],
    ["region_copies", "Copies by region"],
    ["region_functions", "Functions by region"],
    ["region_counters", "Counters by region"],
    ["kernel_counters", "Counters by kernel"],
    ["agent_counters", "Counters by device"],
    ["region_ranks", "Regions by rank"],
    ["api_calls", "API calls"],
    ["hot_spots", "GPU hot spots"],
]);

/** @param {TableData} table */
function titleOf({ key }) {
    return TABLE_TITLES.get(key) ?? key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
}

/** @param {TableData} tree */
export function addCallTree(tree) {
    const view = new TableView(tree);
    const controls =
        view.rows.isTree &&
        element(
            "div",
            "controls",
            button("Expand all", () => view.openAll(true)),
            button("Collapse all", () => view.openAll(false)),
        );
    addSection("tree", "Call tree", [controls], view.element);
}

/** @param {TableData[]} tables */
export function addTables(tables) {
    /** @type {TableView[]} */
    const views = [];
    const place = element("div");
    const chooser = choices(tables.map(titleOf), (index) => {
        views[index] ??= new TableView(tables[index]);
        place.replaceChildren(views[index].element);
    });
    addSection("tables", tables.length > 1 ? "Tables" : titleOf(tables[0]), [chooser], place);
}
