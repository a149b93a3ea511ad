// The self time of the largest regions, on each rank.
import { addSection, choices, note, omissions } from "./dom.js";
import { HeatGrid, HeatLegend } from "./heat_grid.js";
import { matchesSearch } from "./state.js";
import { gutterOf } from "./surface.js";
import { sayAmount, sayCount, sayDuration } from "./units.js";
import { VarintReader } from "./varints.js";

/** @param {HeatMapData} map */
function readRankColumns(map) {
    const columns = [];
    for (const reader = new VarintReader(map.columns); !reader.isAtEnd; ) {
        columns.push({ rank: reader.varint(), times: map.regions.map(() => reader.varint()) });
    }
    return columns;
}

/** @param {HeatMapData} map */
export function addHeatMap(map) {
    const { regions } = map;
    const columns = readRankColumns(map);
    const longest = Math.max(...regions.map((region) => region.max_ns));
    /** @type {{label: string, lowest: number, low: string, high: string, level: (ns: number, mean: number) => number}[]} */
    const measures = [
        {
            label: "Against the mean",
            lowest: -1,
            low: "half the mean or less",
            high: "1.5 times or more",
            level: (ns, mean) => (2 * (ns - mean)) / (mean || 1),
        },
        {
            label: "Time",
            lowest: 0,
            low: "0",
            high: sayDuration(longest),
            level: (ns) => ns / longest,
        },
    ];
    let [measure] = measures;

    const grid = new HeatGrid({
        description: "Self time of regions by rank",
        rows: regions.length,
        columns: columns.length,
        measure: (width) => ({
            left: gutterOf(width),
            cellWidth: Math.min((width - gutterOf(width)) / columns.length, 120),
            cellHeight: 20,
        }),
        level: (row, column) => measure.level(columns[column].times[row], regions[row].mean_ns),
        rowLabel: (row) => regions[row].name,
        columnLabel: (column) => String(columns[column].rank),
        isDimmed: (row) => !matchesSearch(regions[row].name),
        tip: (row, column) => {
            const { rank, times } = columns[column];
            const region = regions[row];
            const whose =
                map.ranks_per_column > 1
                    ? `most of ${map.ranks_per_column} ranks from ${rank}`
                    : `rank ${rank}`;
            return {
                title: region.name,
                facts: [
                    [whose, times[row] ? sayDuration(times[row]) : "little or none"],
                    ["mean", sayDuration(region.mean_ns)],
                    [`slowest: rank ${region.slowest_rank}`, sayDuration(region.max_ns)],
                ],
            };
        },
    });
    const legend = new HeatLegend();
    const chooser = choices(
        measures.map(({ label }) => label),
        (index) => {
            measure = measures[index];
            legend.show(measure.lowest, measure.low, measure.high);
            grid.surface.repaint();
        },
    );
    addSection(
        "ranks",
        "Ranks",
        [chooser],
        grid.surface.canvas,
        legend.element,
        note(
            "Self time by rank, the largest region first. Where ranks share a pixel, it shows the slowest.",
        ),
        omissions(
            map.region_count > regions.length &&
                `These are the ${sayCount(regions.length)} largest of ${sayAmount(map.region_count, "region")}.`,
            map.ranks_per_column > 1 &&
                `A column has the slowest of ${sayAmount(map.ranks_per_column, "rank")}; --rank picks fewer.`,
        ),
    );
}
