// A canvas that is as wide as its place and as sharp as the screen, and repaints when it must.
import { element } from "./dom.js";
import { themed } from "./palette.js";
import { isDark, search } from "./state.js";
import { hideTip, showTip } from "./tooltip.js";

/** @import { Tip } from "./tooltip.js" */

export class Surface {
    /**
     * @param {string} description for those who cannot see it
     * @param {number} height
     * @param {(pen: CanvasRenderingContext2D) => void} paint
     */
    constructor(description, height, paint) {
        this.canvas = element("canvas");
        this.canvas.role = "img";
        this.canvas.ariaLabel = description;
        this.paint = paint;
        this.isDue = false;
        this.setHeight(height);
        new ResizeObserver(() => this.repaint()).observe(this.canvas);
        isDark.watch(() => this.repaint());
        search.watch(() => this.repaint());
    }

    get width() {
        return this.canvas.clientWidth;
    }

    get height() {
        return this.canvas.clientHeight;
    }

    /** @param {number} height */
    setHeight(height) {
        this.canvas.style.height = `${height}px`;
    }

    /** Once, before the next frame. */
    repaint() {
        if (this.isDue) return;
        this.isDue = true;
        requestAnimationFrame(() => {
            this.isDue = false;
            const pen = this.canvas.getContext("2d");
            if (!pen || !this.width) return;
            this.canvas.width = Math.round(this.width * devicePixelRatio);
            this.canvas.height = Math.round(this.height * devicePixelRatio);
            pen.scale(devicePixelRatio, devicePixelRatio);
            pen.font = `11.5px ${themed("sans")}`;
            pen.textBaseline = "middle";
            this.paint(pen);
        });
    }

    /** @param {(x: number, y: number) => Tip | null} tipAt */
    showTips(tipAt) {
        /** @param {PointerEvent} event */
        const point = (event) =>
            showTip(tipAt(event.offsetX, event.offsetY), event.clientX, event.clientY);
        this.canvas.addEventListener("pointermove", (event) =>
            event.buttons ? hideTip() : point(event),
        );
        this.canvas.addEventListener("pointerup", point);
        this.canvas.addEventListener(
            "pointerleave",
            (event) => event.pointerType === "touch" || hideTip(),
        );
    }

    /**
     * @param {Tip | null} tip
     * @param {number} x
     * @param {number} y
     */
    showTipAt(tip, x, y) {
        const { left, top } = this.canvas.getBoundingClientRect();
        showTip(tip, left + x, top + y);
    }

    /** @param {Record<string, () => void>} actions by KeyboardEvent.key */
    takeKeys(actions) {
        this.canvas.tabIndex = 0;
        this.canvas.role = "application";
        this.canvas.addEventListener("blur", hideTip);
        this.canvas.addEventListener("keydown", (event) => {
            if (
                !Object.hasOwn(actions, event.key) ||
                event.ctrlKey ||
                event.metaKey ||
                event.altKey
            )
                return;
            event.preventDefault();
            hideTip();
            actions[event.key]();
        });
    }
}

/**
 * Writes as much of a text as fits.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
export function writeWithin(pen, text, x, y, room) {
    if (room < 18) return;
    let shown = text;
    for (let length = text.length, width = pen.measureText(text).width; width > room; ) {
        length = Math.min(length - 1, Math.floor((length * room) / width));
        if (length < 2) return;
        shown = `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
        width = pen.measureText(shown).width;
    }
    pen.fillText(shown, x, y);
}

/**
 * The room at the left of a chart for its labels.
 * @param {number} width of the chart
 */
export function gutterOf(width) {
    return Math.round(Math.min(190, width * 0.27));
}
