// The controls at the top: the search, and light or dark.
import { byId } from "./dom.js";
import { isDark, search } from "./state.js";
import { hideTip } from "./tooltip.js";

function connectTheme() {
    const preference = matchMedia("(prefers-color-scheme: dark)");
    isDark.watch(() => {
        document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
    });
    isDark.set(preference.matches);
    preference.addEventListener("change", () => isDark.set(preference.matches));
    byId("theme").addEventListener("click", () => isDark.set(!isDark.value));
}

function connectSearch() {
    const box = /** @type {HTMLInputElement} */ (byId("search"));
    box.addEventListener("input", () => search.set(box.value.trim()));
    search.watch(() => {
        if (box.value.trim() !== search.value) box.value = search.value;
    });
    addEventListener("keydown", (event) => {
        if (event.key === "/" && event.target !== box) {
            event.preventDefault();
            box.select();
            box.focus();
        } else if (event.key === "Escape" && !event.defaultPrevented && search.value) {
            search.set("");
        }
    });
}

/** Call it before anything is painted, since all else reads its colours from the theme. */
export function connectToolbar() {
    connectTheme();
    connectSearch();
    addEventListener("scroll", hideTip, { capture: true });
}
