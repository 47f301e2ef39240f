// The cells and columns that the tables share.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {number} [width] In pixels. Columns without one share the rest.
 * @property {boolean} [isNumber]
 * @property {(row: Row) => HTMLTableCellElement} cell
 * @property {(row: Row) => number | string} value To sort by.
 */

/**
 * @typedef {{self: Amount, total: Amount}} Measured
 * @typedef {keyof Measured} Measure
 */

const MEASURE_TITLES = { self: "Self", total: "Total" };

/** @type {(sum: Sum, measure: Measure) => number} */
const noiseOf = (sum, measure) => data.noise?.[sum.key]?.[measure] ?? 0;

/** @type {(sum: Sum, measure: Measure) => boolean} */
const isRealChange = (sum, measure) => Math.abs(sum[measure].change) > noiseOf(sum, measure) + 1e-6;

/** @type {(margin: number) => HTMLElement} */
const marginLabel = (margin) => element("span", "margin", ` ±${margin.toFixed(1)}`);

/**
 * A percentage over a bar of that length.
 * @param {number} percent
 * @param {Content[]} more
 */
function meterCell(percent, ...more) {
  const cell = element(
    "td",
    percent > 0 ? "number meter" : "number faint",
    inPercent(percent),
    ...more,
  );
  cell.style.setProperty("--share", `${percent}%`);
  return cell;
}

/**
 * @param {number} points
 * @param {boolean} isNotable
 * @param {Content[]} more
 */
function changeCell(points, isNotable, ...more) {
  const tone = !isNotable ? "faint" : points > 0 ? "grew" : "shrank";
  return element("td", `number ${tone}`, inPoints(points), ...more);
}

/** @param {number} func */
function functionLabel(func) {
  const { name, shortName } = functions[func];
  const label = element("span", state.matches?.has(func) ? "match" : "", shortName);
  label.title = name;
  return isDiff ? [label] : [swatch(shade(families[func])), label];
}

/**
 * @param {string} title
 * @param {(row: Measured) => number} value
 * @returns {Column<Measured>}
 */
function percentColumn(title, value) {
  return { title, width: 72, isNumber: true, value, cell: (row) => meterCell(value(row)) };
}

/**
 * @param {Measure} measure
 * @returns {Column<Measured>}
 */
function shareColumn(measure) {
  return {
    title: MEASURE_TITLES[measure],
    width: 108,
    isNumber: true,
    value: (row) => row[measure].ns,
    cell(row) {
      const { whole } = state.figures;
      const cell = meterCell(
        row[measure].percentOf(whole),
        marginLabel(row[measure].marginOf(whole)),
      );
      cell.title = inProfileUnits(row[measure]);
      return cell;
    },
  };
}

/** @returns {Column<Measured>[]} */
function beforeAndAfterColumns() {
  return [
    percentColumn("Before", ({ total }) => total.before),
    percentColumn("After", ({ total }) => total.after),
  ];
}

/**
 * What follows the shares: the total in time or samples, and how much of it is waiting.
 * @returns {Column<Measured>[]}
 */
function extentColumns() {
  /** @type {Column<Measured>} */
  const size = {
    title: hasBareCounts ? "Samples" : "Time",
    width: 76,
    isNumber: true,
    value: ({ total }) => total.ns,
    cell: ({ total }) =>
      element(
        "td",
        "number faint",
        hasBareCounts ? DIGITS.format(total.samples) : inTimeUnits(total.ns),
      ),
  };
  const waiting = percentColumn(
    "Waiting",
    ({ total }) => (100 * total.waiting) / state.figures.whole.ns,
  );
  return hasWaiting ? [size, waiting] : [size];
}

/**
 * @param {{title: string, width?: number, isNumber?: boolean}} column
 * @param {Content} content
 */
function headingCell({ title, width, isNumber }, content = title) {
  const cell = element("th", isNumber ? "number" : "", content);
  cell.scope = "col";
  if (width) cell.style.width = `${width}px`;
  return cell;
}
