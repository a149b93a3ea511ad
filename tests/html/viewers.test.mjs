// Has speedscope and the trace engine of Chrome's DevTools read the Chrome export.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { it } from "node:test";
import { Browser } from "./browser.mjs";
import { prof, storeOf } from "./reports.mjs";

const modules = resolve(process.env.PROF_TEST_VIEWERS, "node_modules");
const ROUNDS = 5;

prof("export", "--to", "chrome", "-o", "trace.json", storeOf("ping_pong", ROUNDS));

it("DevTools has every arrow and mark", async () => {
    const { analyzeTrace } = await import(`${modules}/@paulirish/trace_engine/analyze-trace.mjs`);
    const { data } = (await analyzeTrace("trace.json")).parsedTrace;
    assert.deepEqual(
        data.Flows.flows.map((flow) => flow.map((event) => event.name).join()),
        Array(2 * ROUNDS).fill("send,receive"),
    );
    const entries = [...data.Renderer.processes.values()]
        .flatMap((process) => [...process.threads.values()])
        .flatMap((thread) => thread.entries);
    assert.equal(entries.filter((event) => event.name === "tick").length, 2 * ROUNDS);
});

it("speedscope has the right time for each call", async () => {
    const chromium = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
    const browser = await Browser.start(chromium, resolve("profile"));
    try {
        await browser.open(`${modules}/speedscope/dist/release/index.html`);
        const wait = async (text) => {
            while (!document.body.innerText.includes(text))
                await new Promise((done) => setTimeout(done, 20));
            return document.body.innerText;
        };
        await browser.run(wait, "Browse");
        await browser.run(
            (text) => {
                const files = new DataTransfer();
                files.items.add(new File([text], "trace.json"));
                const input = document.querySelector("input[type=file]");
                input.files = files.files;
                input.dispatchEvent(new Event("change"));
            },
            readFileSync("trace.json", "utf8"),
        );
        await browser.run(wait, "Sandwich");
        await browser.press("3");
        const table = (await browser.run(wait, "MPI_Send")).replace(/\s+/g, " ");
        // Each row has the total, the self time and the name.
        assert.match(table, /250\.00µs \([^)]*\) \S+ \([^)]*\) MPI_Send/);
        assert.match(table, /5\.00ms \([^)]*\) \S+ \([^)]*\) MPI_Recv/);
    } finally {
        await browser.stop();
    }
});
