// The stretch of time that the timeline and the counters show, and the ways to change it.
import { button, element } from "./dom.js";
import { themed } from "./palette.js";
import { Observable } from "./state.js";
import { Surface, gutterOf } from "./surface.js";
import { roundStep, sayDuration, sayMoment } from "./units.js";

/** @typedef {{start: number, end: number}} Period */

const ZOOM_STEP = 2;
const PAN_STEP = 0.2;

export class TimeView {
    /** @param {RunData} run */
    constructor(run) {
        // Further in, a double could no longer tell one pixel from the next.
        this.shortest = Math.max(10, run.end_ns / 2 ** 40);
        this.whole = {
            start: run.start_ns,
            end: Math.max(run.end_ns, run.start_ns + this.shortest),
        };
        this.shown = new Observable(this.whole);
        this.selection = new Observable(/** @type {Period | null} */ (null));
    }

    get length() {
        return this.shown.value.end - this.shown.value.start;
    }

    get isWhole() {
        return this.length >= this.whole.end - this.whole.start;
    }

    /**
     * @param {number} start
     * @param {number} end
     */
    show(start, end) {
        const length = Math.max(end - start, this.shortest);
        const first = Math.max(
            this.whole.start,
            Math.min((start + end - length) / 2, this.whole.end - length),
        );
        this.shown.set({ start: first, end: Math.min(first + length, this.whole.end) });
    }

    /**
     * @param {number} factor
     * @param {number} [fixed] the moment that stays where it is
     */
    zoom(factor, fixed = this.shown.value.start + this.length / 2) {
        const { start, end } = this.shown.value;
        const allowed = Math.min(factor, this.length / this.shortest);
        this.show(fixed - (fixed - start) / allowed, fixed + (end - fixed) / allowed);
    }

    /** @param {number} ns */
    pan(ns) {
        this.show(this.shown.value.start + ns, this.shown.value.end + ns);
    }

    reset() {
        this.shown.set(this.whole);
    }

    /**
     * Converts between time and the pixels of a chart.
     * @param {number} width
     */
    scale(width) {
        const left = gutterOf(width);
        const { start, end } = this.shown.value;
        const nsPerPixel = this.length / (width - left);
        return {
            left,
            right: width,
            start,
            end,
            nsPerPixel,
            /** @param {number} ns */
            xOf: (ns) => left + (ns - start) / nsPerPixel,
            /** @param {number} x */
            timeAt: (x) => start + (Math.max(x, left) - left) * nsPerPixel,
        };
    }
}

/** @typedef {ReturnType<TimeView["scale"]>} Scale */

/** @param {Scale} scale */
function ticksOf(scale) {
    const step = roundStep(scale.nsPerPixel * Math.min(110, (scale.right - scale.left) / 2.6));
    const first = Math.ceil(scale.start / step);
    const length = Math.floor(scale.end / step) - first + 1;
    return { step, ticks: Array.from({ length }, (_, index) => (first + index) * step) };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scale} scale
 * @param {number} height
 */
export function paintTimeGrid(pen, scale, height) {
    pen.fillStyle = themed("raised");
    for (const tick of ticksOf(scale).ticks)
        pen.fillRect(Math.floor(scale.xOf(tick)), 0, 1, height);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {TimeView} view
 * @param {Surface} surface
 */
export function paintSelection(pen, view, surface) {
    const selection = view.selection.value;
    if (!selection) return;
    const { xOf } = view.scale(surface.width);
    pen.fillStyle = `${themed("accent")}40`;
    pen.fillRect(
        xOf(selection.start),
        0,
        xOf(selection.end) - xOf(selection.start),
        surface.height,
    );
}

/**
 * @param {TimeView} view
 * @param {Surface} surface
 * @param {boolean} alwaysSelects
 */
function takeDrags(view, surface, alwaysSelects) {
    const { canvas } = surface;
    /** @type {{x: number, ns: number, selects: boolean} | null} */
    let drag = null;
    canvas.addEventListener("pointerdown", (event) => {
        const scale = view.scale(surface.width);
        if (event.button || event.offsetX < scale.left) return;
        drag = {
            x: event.offsetX,
            ns: scale.timeAt(event.offsetX),
            selects: alwaysSelects || event.shiftKey,
        };
        canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
        if (!drag) return;
        const ns = view.scale(surface.width).timeAt(event.offsetX);
        if (!drag.selects) view.pan(drag.ns - ns);
        else if (Math.abs(event.offsetX - drag.x) > 3)
            view.selection.set({ start: Math.min(drag.ns, ns), end: Math.max(drag.ns, ns) });
    });
    canvas.addEventListener("lostpointercapture", () => {
        const selection = view.selection.value;
        drag = null;
        view.selection.set(null);
        if (selection) view.show(selection.start, selection.end);
    });
}

/**
 * Lets a chart follow the view, and change it.
 * @param {TimeView} view
 * @param {Surface} surface
 * @param {boolean} [isAxis]
 */
export function steer(view, surface, isAxis = false) {
    view.shown.watch(() => surface.repaint());
    view.selection.watch(() => surface.repaint());
    takeDrags(view, surface, isAxis);
    surface.canvas.addEventListener(
        "wheel",
        (event) => {
            const scale = view.scale(surface.width);
            const pixels = event.deltaMode ? 30 : 1;
            if (event.ctrlKey || event.metaKey)
                view.zoom(2 ** ((-event.deltaY * pixels) / 150), scale.timeAt(event.offsetX));
            else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
                view.pan(event.deltaX * pixels * scale.nsPerPixel);
            else return;
            event.preventDefault();
        },
        { passive: false },
    );
    if (isAxis) return;

    const closer = () => view.zoom(ZOOM_STEP);
    const further = () => view.zoom(1 / ZOOM_STEP);
    const earlier = () => view.pan(-PAN_STEP * view.length);
    const later = () => view.pan(PAN_STEP * view.length);
    surface.takeKeys({
        "+": closer,
        "=": closer,
        w: closer,
        "-": further,
        s: further,
        ArrowLeft: earlier,
        a: earlier,
        ArrowRight: later,
        d: later,
        0: () => view.reset(),
    });
}

/** @param {TimeView} view */
export function timeAxis(view) {
    const height = 26;
    const surface = new Surface("Time since the first event", height, (pen) => {
        const scale = view.scale(surface.width);
        const { step, ticks } = ticksOf(scale);
        pen.fillStyle = themed("muted");
        pen.fillText(`${sayDuration(view.length)} shown`, 0, 11);
        for (const tick of ticks) {
            const x = Math.floor(scale.xOf(tick));
            const label = sayMoment(tick, step, scale.end);
            pen.fillRect(x, 6, 1, height - 10);
            if (x + 4 + pen.measureText(label).width < scale.right) pen.fillText(label, x + 4, 11);
        }

        // Where in the run the view is.
        const room = scale.right - scale.left;
        const pixelsPerNs = room / (view.whole.end - view.whole.start);
        const width = Math.max(view.length * pixelsPerNs, 4);
        pen.fillStyle = themed("line");
        pen.fillRect(scale.left, height - 5, room, 3);
        pen.fillStyle = themed("accent");
        if (!view.isWhole)
            pen.fillRect(
                scale.left + Math.min((scale.start - view.whole.start) * pixelsPerNs, room - width),
                height - 5,
                width,
                3,
            );
        paintSelection(pen, view, surface);
    });
    steer(view, surface, true);
    return element("div", "axis", surface.canvas);
}

/** @param {TimeView} view */
export function zoomButtons(view) {
    return element(
        "div",
        "controls",
        button("−", () => view.zoom(1 / ZOOM_STEP), "Zoom out"),
        button("+", () => view.zoom(ZOOM_STEP), "Zoom in"),
        button("Reset", () => view.reset()),
    );
}
