// Figures in words, as `sampler report` has them.

const DIGITS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @type {(count: number, thing: string) => string} */
const counted = (count, thing) =>
  `${DIGITS.format(count)} ${thing}${Math.round(count) === 1 ? "" : thing.endsWith("s") ? "es" : "s"}`;

/** @type {(percent: number) => string} */
const inPercent = (percent) => `${percent.toFixed(1)}%`;

/** @param {number} ns */
function inTimeUnits(ns) {
  if (ns >= 999.5e9) return `${DIGITS.format(ns / 1e9)} s`;
  if (ns >= 999.5e6) return `${(ns / 1e9).toPrecision(3)} s`;
  if (ns >= 999.5e3) return `${Number((ns / 1e6).toPrecision(3))} ms`;
  return ns > 0 ? `${Number((ns / 1e3).toPrecision(3))} µs` : "0 s";
}

/** @type {(path: string) => string} */
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {number} bytes */
function inBytes(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  return power >= 1
    ? `${(bytes / 1024 ** power).toFixed(2)} ${"KMGT"[power - 1]}iB`
    : counted(bytes, "byte");
}

/** @type {(value: number) => string} As metric_format() in model/metric.c. */
const inMetricUnits = (value) =>
  ({ bytes: inBytes, count: DIGITS.format, nanoseconds: inTimeUnits })[metric.unit](value);

/** @type {(amount: Amount) => string} */
const withSamples = (amount) =>
  (metric.isSamples ? "" : `${inMetricUnits(amount.value)}, `) + counted(amount.samples, "sample");

/** @type {(amount: Amount, whole: Amount) => string} */
const withMargin = (amount, whole) =>
  `${inPercent(amount.percentOf(whole))} ±${amount.marginOf(whole).toFixed(1)}`;
