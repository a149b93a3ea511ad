// What the page holds, read with the page's own decoder.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readStrip } from "../../lib/report/html/page/blocks.js";
import { groupLanes } from "../../lib/report/html/page/timeline_layout.js";
import { MS, dataOf, pageOf, prof, storeOf } from "./reports.mjs";

const SIZE_LIMIT = 10e6;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const tableOf = (data, wanted) => data.tables.find(({ key }) => key === wanted);

/** Each strip as "lane: name start-end name start-end", in milliseconds. */
function stripsOf({ timeline }) {
    return groupLanes(timeline.lanes)
        .flatMap((group) => group.lanes)
        .flatMap(({ label, strips }) =>
            strips.map(
                (strip) =>
                    `${label}: ${strip.map(({ name, start, end }) => `${timeline.names[name]} ${start / MS}-${end / MS}`).join(" ")}`,
            ),
        );
}

test("standard output gets the same page as a file", () => {
    const store = storeOf("solver");
    assert.equal(prof("report", "--format", "html", store), readFileSync(pageOf(store), "utf8"));
});

test("a terminal is spared the page", () => {
    const command = `"$PROF_TEST_COMMAND" report --format html ${storeOf("solver")}`;
    const { status, stdout } = spawnSync(
        "script",
        ["--quiet", "--return", "--command", command, "/dev/null"],
        { encoding: "utf8" },
    );
    assert.equal(status, 2);
    assert.match(stdout, /add -o report\.html/);
});

test("findings and tables agree with the JSON report", () => {
    const store = storeOf("solver");
    const data = dataOf(pageOf(store));
    const json = JSON.parse(prof("report", "--format", "json", "--tree", store));
    assert.ok(json.findings.length);
    assert.deepEqual(
        data.findings.map(({ message }) => message),
        json.findings.map(({ message }) => message),
    );
    for (const key of ["regions", "tree", "kernels"]) {
        assert.deepEqual(
            tableOf(data, key).rows.map((row) => row.slice(0, 3)),
            json[key].map((row) => [row.name, row.calls, row.total_ns]),
        );
    }
});

test("a window cuts events, and counts from the run's start", () => {
    const data = dataOf(pageOf(storeOf("solver"), "--from", "12ms", "--until", "28ms"));
    assert.deepEqual(stripsOf(data), [
        "main: run 12-28",
        "main: step 12-20 step 20-28",
        "main: solve 12-16 write 17-19 solve 20-26 write 27-28",
        "worker: MPI_Wait 20-21",
        "compute: axpy 12-15 axpy 21-25",
    ]);
    assert.deepEqual(
        data.counters.curves.map(({ points }) => points),
        [[[20 * MS, 98]]],
    );
});

test("threads, categories, ranks and --top select", () => {
    for (const filter of [
        ["--thread", "worker"],
        ["--thread", "2"],
        ["--category", "mpi"],
    ]) {
        const data = dataOf(pageOf(storeOf("solver"), "--until", "15ms", ...filter));
        assert.deepEqual(stripsOf(data), ["worker: MPI_Wait 0-1 MPI_Wait 10-11"]);
        assert.deepEqual([data.counters, data.samples], [undefined, undefined]);
        assert.deepEqual(data.run.options, { [filter[0].slice(2)]: filter[1] });
    }
    const { timeline } = dataOf(pageOf(storeOf("ranks", 200), "--rank", "7,101-102"));
    assert.deepEqual(
        timeline.lanes.map(({ rank }) => rank).sort((a, b) => a - b),
        [7, 101, 102],
    );
    const regions = tableOf(dataOf(pageOf(storeOf("solver"), "--top", "2")), "regions");
    assert.deepEqual([regions.rows.length, regions.row_count], [2, 5]);
});

test("a cumulative counter becomes a rate, and samples become stacks", () => {
    const { counters, samples } = dataOf(pageOf(storeOf("solver")));
    assert.deepEqual(
        counters.curves.find(({ name }) => name === "energy").points.map(([, rate]) => rate),
        Array(9).fill(200),
    );
    assert.deepEqual(
        samples.nodes.map(([parent, name, count]) => [parent, samples.names[name], count]),
        [
            [0, "[app]", 10],
            [1, "[libm.so]", 7],
        ],
    );
});

test("many regions are merged, and all are accounted for", () => {
    const count = 2e6;
    const page = pageOf(storeOf("regions", count));
    assert.ok(statSync(page).size < SIZE_LIMIT);
    const { timeline, counters } = dataOf(page);
    const blocks = readStrip(timeline.lanes[0].strips[1]);
    assert.equal(sum(blocks.map((block) => block.count)), count);
    assert.equal(sum(blocks.map((block) => block.busy)), count * 400 + 10 * MS);
    assert.deepEqual(
        blocks
            .filter((block) => timeline.names[block.name] === "stall")
            .map((block) => [block.count, block.start, block.busy]),
        [[1, count * 250, 10 * MS + 600]],
    );
    for (const [block, name] of [
        [blocks[10], "early"],
        [blocks.at(-10), "late"],
    ]) {
        assert.deepEqual(
            block.mixture.map((part) => timeline.names[part.name]),
            [name, "other"],
        );
        assert.ok(Math.abs(block.mixture[0].share - 0.75) < 0.1);
    }
    assert.equal(Math.max(...counters.curves[0].points.map((point) => point[3] ?? point[1])), 1e6);
});

test("of many names, those with the most time are kept", () => {
    const page = pageOf(storeOf("names", 80000));
    assert.ok(statSync(page).size < SIZE_LIMIT);
    const data = dataOf(page);
    const tree = tableOf(data, "tree");
    assert.equal(tree.row_count, 80001);
    assert.ok(tree.rows.length > 1000 && tree.rows.length < tree.row_count);
    assert.deepEqual(
        tree.rows.slice(0, 2).map(([name]) => name.split(" ")[0]),
        ["run", "79999"],
    );
    assert.deepEqual(
        data.timeline.names.slice(1, 3).map((name) => name.split(" ")[0]),
        ["run", "79996"],
    );
    assert.equal(data.counters.curves.length + data.counters.left_out, 20000);
});

test("of many ranks, an even spread and the slowest are drawn, and all are in the heat map", () => {
    const data = dataOf(pageOf(storeOf("ranks", 200)));
    assert.deepEqual([data.run.parts_drawn, data.run.parts_left_out], [65, 135]);
    const ranks = data.timeline.lanes.map(({ rank }) => rank).sort((a, b) => a - b);
    assert.ok(ranks.includes(5));
    assert.ok(
        ranks
            .filter((rank) => rank !== 5)
            .every((rank, index) => Math.abs(rank - (index * 200) / 64) < 1),
        String(ranks),
    );
    assert.equal(data.heat_map.regions.find(({ name }) => name === "compute").slowest_rank, 5);
    assert.deepEqual([data.matrix.side, data.matrix.ranks_per_cell], [100, 2]);
});

test("what is too deep or too wide is counted, and the first thread is never left out", () => {
    const { timeline } = dataOf(pageOf(storeOf("deep", 2000)));
    assert.equal(timeline.lanes.length + timeline.lanes_left_out, 2001);
    assert.equal(timeline.lanes.find(({ label }) => label === "main").strips.length, 64);
    assert.equal(timeline.too_deep, 2000 - 64);
});

test("a damaged store gives a page that says so", () => {
    const store = storeOf("regions", 200000);
    const filesIn = (path) =>
        statSync(path).isDirectory()
            ? readdirSync(path).flatMap((name) => filesIn(join(path, name)))
            : [path];
    const [largest] = filesIn(store).sort((a, b) => statSync(b).size - statSync(a).size);
    truncateSync(largest, statSync(largest).size >> 1);
    const data = dataOf(pageOf(store));
    assert.match(data.findings[0].message, /damaged/);
    assert.equal(
        sum(data.timeline.lanes[0].strips.flatMap(readStrip).map((block) => block.count)),
        sum(tableOf(data, "regions").rows.map(([, calls]) => calls)),
    );
});
