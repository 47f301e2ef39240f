// Figures in words, as `sampler report` has them.

const DIGITS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @type {(count: number, thing: string) => string} */
const counted = (count, thing) =>
  `${DIGITS.format(count)} ${thing}${Math.round(count) === 1 ? "" : "s"}`;

/** @type {(percent: number) => string} */
const inPercent = (percent) => `${percent.toFixed(1)}%`;

/** @type {(points: number) => string} */
const inPoints = (points) =>
  Math.abs(points) < 0.05 ? "0.0" : `${points > 0 ? "+" : "−"}${Math.abs(points).toFixed(1)}`;

/** @param {number} ns */
function inTimeUnits(ns) {
  if (ns >= 999.5e9) return `${DIGITS.format(ns / 1e9)} s`;
  if (ns >= 999.5e6) return `${(ns / 1e9).toPrecision(3)} s`;
  if (ns >= 999.5e3) return `${Number((ns / 1e6).toPrecision(3))} ms`;
  return ns > 0 ? `${Number((ns / 1e3).toPrecision(3))} µs` : "0 s";
}

/** @type {(path: string) => string} */
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
