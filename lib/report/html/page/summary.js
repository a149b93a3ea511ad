// What the page opens with: which run it shows, and the findings.
import { addSection, button, byId, element, omissions } from "./dom.js";
import { search } from "./state.js";
import { sayAmount, sayCount, sayDuration } from "./units.js";

/** @param {RunData} run */
export function addSummary(run) {
    const name = run.store.replace(/\/+$/, "").split("/").pop() || run.store;
    document.title = `${name} · prof`;
    const facts = [
        ["Recorded", run.recorded],
        ["Span", run.end_ns > run.from_ns && sayDuration(run.end_ns - run.from_ns)],
        ["Events", sayCount(run.events)],
        run.ranks > 1
            ? ["Ranks", sayCount(run.ranks)]
            : ["Processes", run.parts > 1 && sayCount(run.parts)],
        ...Object.entries(run.options).map(([option, value]) => [`--${option}`, value]),
        ["--from", run.from_ns > 0 && sayDuration(run.from_ns)],
        ["--until", run.until_ns > 0 && sayDuration(run.until_ns)],
    ]
        .filter(([, value]) => value)
        .map(([label, value]) =>
            element("div", "", element("dt", "", label), element("dd", "", value)),
        );
    const heading = element("h1", "", name);
    heading.title = run.store;
    byId("main").append(element("div", "summary", heading, element("dl", "", ...facts)));
}

/** @param {FindingData} finding */
function findingElement({ severity, message, remedy, name }) {
    return element(
        "li",
        "",
        element("span", `severity ${severity}`, severity),
        element("p", "", message, " ", remedy && element("span", "remedy", remedy)),
        name &&
            button(
                "Find",
                () => search.set(search.value === name ? "" : name),
                `Search for ${name}`,
            ),
    );
}

/** @param {PageData} data */
export function addFindings(data) {
    addSection(
        "findings",
        "Findings",
        [],
        element("ul", "findings", ...data.findings.map(findingElement)),
        omissions(
            data.findings_left_out &&
                `${sayAmount(data.findings_left_out, "more finding")}: see prof report.`,
        ),
    );
}
