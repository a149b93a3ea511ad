// Colours for canvases. A name has the same one all over the page.
import { isDark, matchesSearch } from "./state.js";

const FILL_COUNT = 12;

/** Beside the fills of names: for what has none, and for what the search passes over. */
export const FILL_OF_OTHERS = FILL_COUNT;
export const FILL_DIMMED = FILL_COUNT + 1;

/** @type {Map<string, number>} */
const fillsByName = new Map();

/** @type {Map<string, string>} */
const themeValues = new Map();

/** @param {string} variable of theme.css, without its dashes */
export function themed(variable) {
    const key = `${isDark.value} ${variable}`;
    const value =
        themeValues.get(key) ??
        getComputedStyle(document.documentElement).getPropertyValue(`--${variable}`).trim();
    themeValues.set(key, value);
    return value;
}

/** The colours that fillOf() picks from. */
export function fills() {
    return [...themed("fills").split(/\s+/), themed("others"), themed("dimmed")];
}

/** The colours of a plot's lines. */
export function strokes() {
    return themed("strokes").split(/\s+/);
}

/**
 * Fills are dealt out in turn, so ask for the most important names first.
 * @param {string} name
 */
export function fillOf(name) {
    const fill = fillsByName.get(name) ?? fillsByName.size % FILL_COUNT;
    fillsByName.set(name, fill);
    return fill;
}

/** @param {string} name */
export function searchedFillOf(name) {
    return matchesSearch(name) ? fillOf(name) : FILL_DIMMED;
}

/** @param {number} fill */
export function inkOn(fill) {
    return themed(fill === FILL_DIMMED ? "muted" : "on-fill");
}

/**
 * From the background at 0 to the hot colour at 1, and to the cold one at -1.
 * @param {number} level
 */
export function heatColour(level) {
    const from = themed("raised");
    const to = themed(level < 0 ? "cold" : "hot");
    const share = Math.min(Math.abs(level), 1);
    const channels = [1, 3, 5].map((at) =>
        Math.round(
            parseInt(from.slice(at, at + 2), 16) * (1 - share) +
                parseInt(to.slice(at, at + 2), 16) * share,
        ),
    );
    return `rgb(${channels.join(" ")})`;
}
