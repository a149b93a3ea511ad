// Numbers as people read them.

/** @type {[size: number, unit: string][]} */
const TIME_UNITS = [
    [1e9, "s"],
    [1e6, "ms"],
    [1e3, "µs"],
    [1, "ns"],
];

/** @param {number} ns */
function timeUnitOf(ns) {
    return TIME_UNITS.find(([size]) => ns >= size * 0.9995) ?? TIME_UNITS[TIME_UNITS.length - 1];
}

/** @param {number} value */
function threeDigits(value) {
    return value >= 99.95 ? sayCount(value) : value.toPrecision(3);
}

/** @param {number} count */
export function sayCount(count) {
    return Math.round(count).toLocaleString("en-US");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function sayAmount(count, noun) {
    const ending = noun.endsWith("s") ? "es" : "s";
    return `${sayCount(count)} ${noun}${count === 1 ? "" : ending}`;
}

/** @param {number} ns */
export function sayDuration(ns) {
    const [size, unit] = timeUnitOf(ns);
    return `${size === 1 ? Math.round(ns) : threeDigits(ns / size)} ${unit}`;
}

/**
 * A moment, with the digits that tell it from one that is `step` away.
 * @param {number} ns
 * @param {number} step
 * @param {number} [largest] picks the unit, for moments that are read together
 */
export function sayMoment(ns, step, largest = ns) {
    const [size, unit] = timeUnitOf(largest);
    const digits = Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9);
    return `${(ns / size).toFixed(Math.max(digits, 0))} ${unit}`;
}

/** @param {number} bytes */
export function sayBytes(bytes) {
    const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
    return `${power ? threeDigits(bytes / 1024 ** power) : bytes} ${units[power]}`;
}

/** @param {number} share where 1 is everything */
export function sayShare(share) {
    return `${(share * 100).toFixed(1)}%`;
}

/**
 * @param {number} value
 * @param {number} [digits]
 */
export function sayReal(value, digits = 4) {
    const size = Math.abs(value);
    if (size >= 1e15 || (size && size < 1e-4)) return value.toExponential(digits - 1);
    return value
        .toLocaleString("en-US", {
            maximumSignificantDigits: digits,
            notation: size < 1e5 ? "standard" : "compact",
        })
        .replace("B", "G");
}

/**
 * The smallest of 1, 2, 5, 10, 20 and so on that is at least this.
 * @param {number} least
 */
export function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @param {{rank: number | null, pid: number}} process */
export function sayProcess(process) {
    return process.rank === null ? `process ${process.pid}` : `rank ${process.rank}`;
}
