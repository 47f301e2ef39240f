// The cells and columns that the tables share.

const MEASURE_TITLES = { self: "Self", total: "Total" };

/** Bytes and counts take more room than times do. */
const MORE_FOR_FIGURES = metric.isTime ? 0 : 32;

/** @type {(margin: string) => HTMLElement} */
const marginLabel = (margin) => element("span", "margin", margin && ` ±${margin}`);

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
 * @param {Amount} amount
 * @param {boolean} isReal
 * @param {Content[]} more
 */
function changeCell(amount, isReal, ...more) {
  const cell = element("td", `number ${toneOf(amount, isReal)}`, signedChange(amount), ...more);
  cell.title = `${beforeAndAfter(amount)}: ${isReal ? "a real change" : "not shown to be real"}`;
  return cell;
}

/** @param {number} func */
function functionLabel(func) {
  const { name, shownName, module } = functions[func];
  const label = element("span", state.matches?.has(func) ? "match" : "", shownName);
  label.title = module ? `${name}\n${module}` : name;
  return isDiff ? [label] : [swatch(shade(families[func])), label];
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
    value: (row) => row[measure].value,
    cell(row) {
      const { whole } = state.figures;
      const margin = marginLabel(row[measure].marginOf(whole).toFixed(1));
      const cell = meterCell(row[measure].percentOf(whole), margin);
      cell.title = withSamples(row[measure]);
      return cell;
    },
  };
}

/** @type {Column<Measured>[]} */
const SIDE_COLUMNS = /** @type {const} */ (["before", "after"]).map((side) => ({
  title: { before: "Before", after: "After" }[side],
  width: 72 + MORE_FOR_FIGURES,
  isNumber: true,
  isSpare: true,
  value: ({ total }) => total[side],
  cell: ({ total }) => element("td", "number", inSideUnits(total[side])),
}));

/**
 * What follows the shares: the total in time or samples, and how much of it is waiting.
 * @returns {Column<Measured>[]}
 */
function extentColumns() {
  /** @type {Column<Measured>} */
  const size = {
    title: metricTitle,
    width: 76 + MORE_FOR_FIGURES,
    isNumber: true,
    isSpare: true,
    value: ({ total }) => total.value,
    cell: ({ total }) => element("td", "number faint", inMetricUnits(total.value)),
  };
  /** @type {Column<Measured>} */
  const waiting = {
    title: "Waiting",
    width: 72,
    isNumber: true,
    value: ({ total }) => total.waiting,
    cell: ({ total }) => meterCell((100 * total.waiting) / state.figures.whole.value),
  };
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
