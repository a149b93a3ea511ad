// The commands that give more detail than the page holds.
import { button, element } from "./dom.js";

/** @import { TimeView } from "./time_view.js" */

/** @param {string} word */
function quotedForShell(word) {
    return /^[\w.,/:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {number} ns */
function inSeconds(ns) {
    return `${(ns / 1e9).toFixed(9).replace(/\.?0+$/, "")}s`;
}

/**
 * @param {RunData} run
 * @param {TimeView} view
 */
function selectingArguments(run, view) {
    const { start, end } = view.shown.value;
    const from = view.isWhole ? run.from_ns : Math.floor(start);
    const until = view.isWhole ? run.until_ns : Math.ceil(end);
    const words = Object.entries(run.options).flatMap(([option, value]) => [`--${option}`, value]);
    if (from) words.push("--from", inSeconds(from));
    if (until) words.push("--until", inSeconds(until));
    words.push(run.store.startsWith("-") ? `./${run.store}` : run.store);
    return words.map(quotedForShell).join(" ");
}

/**
 * A command for just what the view shows.
 * @param {string} start
 * @param {RunData} run
 * @param {TimeView} view
 */
export function commandFor(start, run, view) {
    const code = element("code");
    const update = () => {
        code.textContent = `${start} ${selectingArguments(run, view)}`;
    };
    view.shown.watch(update);
    update();
    const copy = () => {
        // It stays selected, for where the browser withholds the clipboard.
        getSelection()?.selectAllChildren(code);
        navigator.clipboard?.writeText(code.textContent).catch(() => undefined);
    };
    return element("div", "command", code, button("Copy", copy));
}
