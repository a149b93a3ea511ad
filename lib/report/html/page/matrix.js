// Who sent how much to whom.
import { addSection, choices, element, note, omissions } from "./dom.js";
import { HeatGrid, HeatLegend } from "./heat_grid.js";
import { sayAmount, sayBytes, sayCount } from "./units.js";
import { VarintReader } from "./varints.js";

/** So that a little traffic can be told from none. */
const FAINTEST_TRAFFIC = 0.15;

/** @param {MatrixData} matrix */
export function addMatrix({ side, ranks_per_cell: ranksPerCell, cells: binary }) {
    const reader = new VarintReader(binary);
    const cells = Array.from({ length: side * side }, () => ({
        messages: reader.varint(),
        bytes: reader.varint(),
    }));
    const measures = [
        { label: "Bytes", say: sayBytes, values: cells.map((cell) => cell.bytes) },
        { label: "Messages", say: sayCount, values: cells.map((cell) => cell.messages) },
    ].map((each) => ({ ...each, most: Math.max(...each.values) }));
    let [measure] = measures;

    /** @param {number} index */
    const firstRank = (index) => String(index * ranksPerCell);
    /** @param {number} index */
    const ranksOf = (index) =>
        ranksPerCell > 1
            ? `ranks ${firstRank(index)}–${(index + 1) * ranksPerCell - 1}`
            : `rank ${index}`;
    const grid = new HeatGrid({
        description: "Messages by sender and receiver",
        rows: side,
        columns: side,
        measure: (width) => {
            const size = Math.min((width - 56) / side, 40);
            return { left: 56, cellWidth: size, cellHeight: size };
        },
        level: (from, to) => {
            const value = measure.values[from * side + to];
            return value && FAINTEST_TRAFFIC + ((1 - FAINTEST_TRAFFIC) * value) / measure.most;
        },
        rowLabel: firstRank,
        columnLabel: firstRank,
        tip: (from, to) => ({
            title: `${ranksOf(from)} to ${ranksOf(to)}`,
            facts: measures.map(({ label, say, values }) => [
                label.toLowerCase(),
                say(values[from * side + to]),
            ]),
        }),
    });
    const legend = new HeatLegend();
    const chooser = choices(
        measures.map(({ label }) => label),
        (index) => {
            measure = measures[index];
            legend.show(0, "0", measure.say(measure.most));
            grid.surface.repaint();
        },
    );
    addSection(
        "messages",
        "Messages",
        [chooser],
        element("div", "matrix", grid.surface.canvas),
        legend.element,
        note("A row for each sender, and a column for each receiver. Collectives are not counted."),
        omissions(
            ranksPerCell > 1 && `Each row and column sums ${sayAmount(ranksPerCell, "rank")}.`,
        ),
    );
}
