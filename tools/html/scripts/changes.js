// What a diff makes of a change. The verdicts are those of `sampler diff`: none is reached here.

const causes = data.diff?.causes ?? [];

/**
 * @param {number} func
 * @param {Measure} measure
 */
function verdictOn(func, measure) {
  const row = data.diff?.verdicts[func] ?? [];
  const at = 1 + (state.quantity === "time" ? 0 : 4) + (measure === "total" ? 0 : 2);
  return { isUnmatched: row[0] === 1, noise: row[at] ?? 0, isReal: row[at + 1] === 1 };
}

/**
 * Whether the change in some of a function's calls is to be shown as real. The function's own must
 * be, and the part must go the same way by more than its portion of the noise.
 * @param {Amount} part
 * @param {number} func
 * @param {Measure} measure
 */
function isRealPart(part, func, measure) {
  if (func === 0) return state.quantity === "time" && part.change * (data.diff?.direction ?? 0) > 0;
  const { isReal, noise } = verdictOn(func, measure);
  const whole = state.figures.ofFunction.get(func)?.[measure];
  if (!isReal || !whole || part.change * whole.change <= 0) return false;
  const portion = (part.before + part.after) / (whole.before + whole.after);
  return portion > 1 - 1e-9 || Math.abs(part.change) > noise * Math.sqrt(portion);
}

/** @type {(call: Call) => boolean} */
const isRealCall = (call) => isRealPart(call.total, ...call.partOf);

/** @type {(func: number) => number} Its place among the causes, or -1. */
const causeRank = (func) =>
  state.quantity === "time" ? causes.findIndex(([cause]) => cause === func) : -1;

/** @param {number} func */
function verdictWord(func) {
  const [total, self] = [verdictOn(func, "total"), verdictOn(func, "self")];
  return total.isUnmatched ? "unknown" : total.isReal || self.isReal ? "real" : "noise";
}

/**
 * Larger for what matters more: the causes, then real changes by their self time, then the rest.
 * @param {Sum} sum
 */
function importanceOf({ key, self, total }) {
  const { before, after } = state.figures.whole;
  const size = (Math.abs(self.change) + 1e-3 * Math.abs(total.change)) / (2 * (before + after));
  const rank = causeRank(key);
  if (rank >= 0) return 2 + causes.length - rank;
  return Number(verdictWord(key) === "real") + size;
}

/** @type {(figure: number) => string} */
const inSideUnits = (figure) =>
  state.quantity === "time" ? inMetricUnits(figure) : inPercent(figure);

/** @type {(size: number) => string} */
const inChangeUnits = (size) => (state.quantity === "time" ? inMetricUnits(size) : size.toFixed(1));

/** @param {Amount} amount */
function signedChange({ change, before }) {
  const size = inChangeUnits(Math.abs(change) < 1e-9 * before ? 0 : Math.abs(change));
  return parseFloat(size) === 0 ? "0" : `${change > 0 ? "+" : "−"}${size}`;
}

/** @type {(amount: Amount) => string} */
const beforeAndAfter = ({ before, after }) => `${inSideUnits(before)} → ${inSideUnits(after)}`;

/** @type {(amount: Amount, isReal: boolean) => string} */
const toneOf = ({ change }, isReal) => (!isReal ? "faint" : change > 0 ? "grew" : "shrank");

/** @type {(amount: Amount) => string} How any view gives an amount in passing. */
const inBrief = (amount) =>
  isDiff ? beforeAndAfter(amount) : withMargin(amount, state.figures.whole);
