// What the C files of the folder above put in the page. It is private to them, and may change.
// Times count nanoseconds from the run's first event. Binary members are varints in base 64.

interface PageData {
    run: RunData;
    findings: FindingData[];
    findings_left_out: number;
    tables: TableData[];
    timeline?: TimelineData;
    counters?: { curves: CurveData[]; left_out: number };
    samples?: SamplesData;
    heat_map?: HeatMapData;
    matrix?: MatrixData;
}

interface RunData {
    store: string;
    recorded: string;
    events: number;
    parts: number;
    parts_drawn: number;
    parts_left_out: number;
    ranks: number;
    start_ns: number;
    end_ns: number;
    /** The window that was asked for; 0 where it is open. */
    from_ns: number;
    until_ns: number;
    /** The other options that select what the page shows. */
    options: Record<string, string>;
}

interface FindingData {
    severity: "warning" | "info" | "hint";
    message: string;
    remedy: string | null;
    name: string | null;
}

type Cell = string | number | null;

interface ColumnData {
    heading: string;
    type:
        | "text"
        | "number"
        | "offset"
        | "flag"
        | "count"
        | "rare_count"
        | "duration"
        | "bytes"
        | "real"
        | "share";
}

interface TableData {
    key: string;
    /** How many rows there are in the run, which may be more than here. */
    row_count: number;
    columns: ColumnData[];
    /** In a tree, children follow their parent, and each row ends with its depth. */
    rows: Cell[][];
}

interface TimelineData {
    /** The first stands for all that were left out, here and in SamplesData. */
    names: string[];
    lanes: LaneData[];
    lanes_left_out: number;
    too_deep: number;
}

interface LaneData {
    kind: "regions" | "calls" | "marks" | "ranges" | "track" | "gpu";
    id: number;
    label: string;
    part: number;
    rank: number | null;
    pid: number;
    host: string;
    /** Binary; see blocks.js. */
    strips: string[];
}

type PointData =
    | [time: number, value: number]
    | [time: number, mean: number, min: number, max: number, count: number];

interface CurveData {
    name: string;
    unit: string;
    agent: string;
    rank: number | null;
    pid: number;
    is_rate: boolean;
    points: PointData[];
}

interface SamplesData {
    names: string[];
    /** A parent is an earlier node's index plus 1, or 0. */
    nodes: [parent: number, name: number, samples: number][];
    stacks_left_out: number;
    cut_short: number;
}

interface HeatMapData {
    ranks_per_column: number;
    region_count: number;
    regions: { name: string; mean_ns: number; max_ns: number; slowest_rank: number }[];
    /** Binary: for each column its first rank, and then each region's self time. */
    columns: string;
}

interface MatrixData {
    side: number;
    ranks_per_cell: number;
    /** Binary: messages and bytes, by sender and then by receiver. */
    cells: string;
}
