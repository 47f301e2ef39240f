// The stretch of time that two typed ends mean, by the rules of --from and --to.

/** @type {[RegExp, number][]} In microseconds. A bare number is in seconds. */
const TIME_UNITS = [
  [/^ns$/, 1e-3],
  [/^(us|µs|μs|usec)$/, 1],
  [/^(ms|msec)$/, 1e3],
  [/^(|s|sec|seconds)$/, 1e6],
  [/^(m|min|minutes)$/, 60e6],
  [/^h$/, 3600e6],
  [/^d$/, 86400e6],
];

/**
 * @param {string} text
 * @param {Extent} extent
 * @returns {number} NaN if it is not a time.
 */
function timeMeant(text, extent) {
  const [, minus, digits, unit] = text.match(/^\s*([-−]?)(\d+\.?\d*|\.\d+)\s*(\S*)\s*$/) ?? [];
  const scale = TIME_UNITS.find(([name]) => name.test(unit?.toLowerCase()))?.[1] ?? NaN;
  const time = Math.round(Number(digits) * scale * 1e3) / 1e3;
  return minus ? extent.end - time : time;
}

/**
 * @param {{from: string, to: string}} ends
 * @returns {{range: Stretch | null, rangeProblem: string}}
 */
function rangeMeant(ends) {
  /** @param {string} problem */
  const refused = (problem) => ({ range: null, rangeProblem: `${problem}, so no range is set.` });

  if (!ends.from && !ends.to) return { range: null, rangeProblem: "" };
  if (!data.extent) return refused("These samples have no times");
  const from = ends.from ? timeMeant(ends.from, data.extent) : -Infinity;
  const to = ends.to ? timeMeant(ends.to, data.extent) : Infinity;
  if (Number.isNaN(from) || Number.isNaN(to)) {
    const text = Number.isNaN(from) ? ends.from : ends.to;
    return refused(`“${text}” is not a time such as 1.5, 200ms, or -5s from the end`);
  }
  if (from > to) return refused("“from” is later than “to”");
  return { range: { from, to }, rangeProblem: "" };
}
