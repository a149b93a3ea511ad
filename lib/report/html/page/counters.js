// A plot for each counter, with a line for each process and device, on the timeline's axis.
import { firstPassing } from "./blocks.js";
import { addSection, element, note, omissions } from "./dom.js";
import { strokes, themed } from "./palette.js";
import { isDark, matchesSearch, search } from "./state.js";
import { Surface } from "./surface.js";
import { paintSelection, paintTimeGrid, steer, timeAxis, zoomButtons } from "./time_view.js";
import { sayAmount, sayCount, sayMoment, sayProcess, sayReal } from "./units.js";

/** @import { Scale, TimeView } from "./time_view.js" */
/** @import { Tip } from "./tooltip.js" */

const PLOT_HEIGHT = 72;
const CONSTANT_PLOT_HEIGHT = 20;
const PLOT_MARGIN = 8;
const CURVES_IN_A_TIP = 8;
const MOST_DOTS = 60;
const MOST_PLOTS_SHOWN = 50;

/** @param {PointData} point */
const leastOf = (point) => point[2] ?? point[1];

/** @param {PointData} point */
const mostOf = (point) => point[3] ?? point[1];

/** @param {CurveData} curve */
const sayCurve = (curve) => [sayProcess(curve), curve.agent].filter(Boolean).join(", ");

/**
 * With one more on each side, for the line to reach the edges.
 * @param {CurveData} curve
 * @param {Scale} scale
 */
function pointsInView({ points }, scale) {
    return points.slice(
        Math.max(firstPassing(points, ([time]) => time >= scale.start) - 1, 0),
        firstPassing(points, ([time]) => time > scale.end) + 1,
    );
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {PointData[]} points
 * @param {Scale} scale
 * @param {(value: number) => number} yOf
 */
function paintCurve(pen, points, scale, yOf) {
    pen.beginPath();
    for (const point of points) pen.lineTo(scale.xOf(point[0]), yOf(mostOf(point)));
    for (const point of [...points].reverse()) pen.lineTo(scale.xOf(point[0]), yOf(leastOf(point)));
    pen.globalAlpha = 0.3;
    pen.fill();
    // A lone spike is narrower than a pixel, and shows only by its outline.
    pen.stroke();
    pen.globalAlpha = 1;
    pen.beginPath();
    for (const [time, mean] of points) pen.lineTo(scale.xOf(time), yOf(mean));
    pen.stroke();
    if (points.length > MOST_DOTS) return;
    for (const [time, mean] of points) pen.fillRect(scale.xOf(time) - 1.5, yOf(mean) - 1.5, 3, 3);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {CurveData[]} curves
 * @param {Scale} scale
 * @param {number} height
 */
function paintPlot(pen, curves, scale, height) {
    const lines = curves.map((curve) => pointsInView(curve, scale));
    const least = lines.flat().reduce((value, point) => Math.min(value, leastOf(point)), Infinity);
    const most = lines.flat().reduce((value, point) => Math.max(value, mostOf(point)), -Infinity);
    /** @param {number} value halved, because the range of two doubles may not be one */
    const yOf = (value) =>
        PLOT_MARGIN +
        (height - 2 * PLOT_MARGIN) *
            (most > least ? (most / 2 - value / 2) / (most / 2 - least / 2) : 0.5);

    paintTimeGrid(pen, scale, height);
    pen.textAlign = "right";
    for (const value of new Set([least, most])) {
        pen.fillStyle = themed("line");
        pen.fillRect(scale.left, Math.floor(yOf(value)), scale.right - scale.left, 1);
        pen.fillStyle = themed("muted");
        pen.fillText(
            sayReal(value, sayReal(least) === sayReal(most) ? 7 : 4),
            scale.left - 8,
            yOf(value),
        );
    }

    pen.beginPath();
    pen.rect(scale.left - 2, 0, scale.right, height);
    pen.clip();
    pen.lineWidth = 1.4;
    pen.lineJoin = "round";
    const colours = strokes();
    lines.forEach((points, index) => {
        pen.strokeStyle = pen.fillStyle = colours[index % colours.length];
        paintCurve(pen, points, scale, yOf);
    });
}

/**
 * @param {CurveData[]} curves
 * @param {Scale} scale
 * @param {number} x
 * @returns {Tip | null}
 */
function tipOfCurves(curves, scale, x) {
    if (x < scale.left) return null;
    const ns = scale.timeAt(x);
    const nearest = curves
        .map((curve) => {
            const after = firstPassing(curve.points, ([time]) => time >= ns);
            const [point] = curve.points
                .slice(Math.max(after - 1, 0), after + 1)
                .sort((a, b) => Math.abs(a[0] - ns) - Math.abs(b[0] - ns));
            return { curve, point };
        })
        .sort((a, b) => b.point[1] - a.point[1]);

    /** @type {Tip["facts"]} */
    const facts = nearest
        .slice(0, CURVES_IN_A_TIP)
        .map(({ curve, point }) => [
            sayCurve(curve),
            point.length === 2
                ? sayReal(point[1], 7)
                : `${sayReal(point[1])} (${sayReal(point[2])} to ${sayReal(point[3])})`,
        ]);
    if (curves.length > facts.length)
        facts.push([`and ${sayCount(curves.length - facts.length)} lower`, ""]);
    return { title: `${curves[0].name} near ${sayMoment(ns, scale.nsPerPixel)}`, facts };
}

/**
 * Which line is whose, while each has a colour of its own.
 * @param {CurveData[]} curves
 */
function legendOf(curves) {
    if (curves.length < 2) return [];
    if (curves.length > strokes().length)
        return [element("small", "", sayAmount(curves.length, "line"))];
    return curves.map((curve, index) => {
        const swatch = element("span", "swatch");
        const colour = () => swatch.style.setProperty("background", strokes()[index]);
        isDark.watch(colour);
        colour();
        return element("small", "", swatch, sayCurve(curve));
    });
}

/**
 * @param {CurveData[]} curves
 * @param {TimeView} view
 */
function counterPlot(curves, view) {
    const { name, unit, is_rate: isRate } = curves[0];
    const [, first] = curves[0].points[0];
    const varies = curves.some(({ points }) =>
        points.some((point) => leastOf(point) !== first || mostOf(point) !== first),
    );
    const surface = new Surface(
        `Plot of ${name}`,
        varies ? PLOT_HEIGHT : CONSTANT_PLOT_HEIGHT,
        (pen) => {
            paintPlot(pen, curves, view.scale(surface.width), surface.height);
            paintSelection(pen, view, surface);
        },
    );
    steer(view, surface);
    surface.showTips((x) => tipOfCurves(curves, view.scale(surface.width), x));
    const measure = [unit, isRate && "per second"].filter(Boolean).join(" ");
    const heading = element(
        "h3",
        "",
        element("bdi", "", name),
        element("small", "unit", measure),
        ...legendOf(curves),
    );
    return { name, varies, figure: element("div", "plot", heading, surface.canvas) };
}

/**
 * @param {NonNullable<PageData["counters"]>} counters
 * @param {RunData} run
 * @param {TimeView} view
 */
export function addCounters(counters, run, view) {
    /** @type {Map<string, CurveData[]>} */
    const byCounter = new Map();
    for (const curve of [...counters.curves].sort((a, b) => (a.rank ?? -1) - (b.rank ?? -1))) {
        const key = JSON.stringify([curve.name, curve.unit, curve.is_rate]);
        byCounter.set(key, [...(byCounter.get(key) ?? []), curve]);
    }
    const plots = [...byCounter.values()]
        .map((curves) => counterPlot(curves, view))
        .sort((a, b) => Number(b.varies) - Number(a.varies));
    const frame = element("div", "plots");
    const showPlots = () => {
        // A search for a region should not take away the counters beside it.
        const found = plots.filter(({ name }) => matchesSearch(name));
        frame.replaceChildren(
            ...(found.length ? found : plots)
                .slice(0, MOST_PLOTS_SHOWN)
                .map(({ figure }) => figure),
        );
    };
    search.watch(showPlots);
    showPlots();

    const isMerged = counters.curves.some((curve) =>
        curve.points.some((point) => point.length > 2),
    );
    addSection(
        "counters",
        "Counters",
        [zoomButtons(view)],
        timeAxis(view),
        frame,
        plots.length > MOST_PLOTS_SHOWN &&
            note(
                `${MOST_PLOTS_SHOWN} of ${sayAmount(plots.length, "plot")} are shown. Search for the others.`,
            ),
        counters.curves.some((curve) => curve.is_rate) &&
            note("Cumulative counters are shown as rates."),
        omissions(
            isMerged &&
                "Readings are merged: the line is their mean, and the band their range. --from and --until give more detail.",
            run.parts_left_out &&
                `These are of the timeline's ${sayAmount(run.parts_drawn, "process")}; --rank picks others.`,
            counters.left_out &&
                `${sayAmount(counters.left_out, "line")} left out; the table of counters counts all.`,
        ),
    );
}
