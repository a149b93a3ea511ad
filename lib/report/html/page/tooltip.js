import { byId, element } from "./dom.js";

/** @typedef {{title: string, facts: [label: string, value: string][]}} Tip */

export function hideTip() {
    byId("tooltip").hidden = true;
}

/**
 * Shows the tip beside a point of the window, or hides it for null.
 * @param {Tip | null} tip
 * @param {number} x
 * @param {number} y
 */
export function showTip(tip, x, y) {
    const box = byId("tooltip");
    box.hidden = !tip;
    if (!tip) return;
    const facts = tip.facts.flatMap(([label, value]) => [
        element("dt", "", label),
        element("dd", "", value),
    ]);
    box.replaceChildren(
        element("strong", "", element("bdi", "", tip.title)),
        element("dl", "", ...facts),
    );
    const { width, height } = box.getBoundingClientRect();
    const gap = 14;
    box.style.left = `${Math.max(4, Math.min(x + gap, document.documentElement.clientWidth - width - 4))}px`;
    box.style.top = `${Math.max(4, y + gap + height > innerHeight ? y - gap - height : y + gap)}px`;
}
