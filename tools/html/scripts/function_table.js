// Every function, or those that the search found, sorted by any column.

/**
 * @param {Measure} measure
 * @returns {Column<Sum>}
 */
function changeColumn(measure) {
  return {
    title: `${MEASURE_TITLES[measure]} change`,
    width: 144 + 2 * MORE_FOR_FIGURES,
    isNumber: true,
    value: (sum) => Math.abs(sum[measure].change),
    cell(sum) {
      const { isReal, isUnmatched, noise } = verdictOn(sum.key, measure);
      return changeCell(
        sum[measure],
        isReal,
        marginLabel(isUnmatched || !noise ? "" : inChangeUnits(noise)),
      );
    },
  };
}

/** @returns {Column<Sum>[]} The table starts sorted by the second. */
function functionColumns() {
  /** @type {Column<Sum>} */
  const name = {
    title: "Function",
    value: ({ key }) => functions[key].shownName,
    cell: ({ key }) => element("td", "", ...functionLabel(key)),
  };
  /** @type {Column<Sum>} */
  const module = {
    title: "Module",
    width: 140,
    isSpare: true,
    value: ({ key }) => functions[key].module,
    cell: ({ key }) => element("td", "faint", functions[key].module),
  };
  /** @type {Column<Sum>} */
  const verdict = {
    title: "Verdict",
    width: 84,
    value: importanceOf,
    cell({ key }) {
      const word = verdictWord(key);
      const cause = causeRank(key) >= 0 ? " cause" : "";
      return element("td", word === "real" ? "" : "faint", word, element("b", "", cause));
    },
  };
  if (isDiff) return [name, verdict, changeColumn("total"), changeColumn("self"), ...SIDE_COLUMNS];
  const modules = functions.some((func) => func.module) ? [module] : [];
  return [name, shareColumn("self"), shareColumn("total"), ...extentColumns(), ...modules];
}

/** @type {(column: Column<Sum>) => string} */
const sortWordOf = ({ title }) => title.toLowerCase().replace(" ", "-");

/** @type {(columns: Column<Sum>[], word: string) => Column<Sum> | undefined} */
const sortColumnMeant = (columns, word) =>
  columns.find((column) => sortWordOf(column) === word.toLowerCase().replace(/^-/, ""));

function startFunctionTable() {
  const columns = functionColumns();
  /** @type {Grid<Sum>} */
  const grid = new Grid(byId("functions"), {
    role: "grid",
    label: "Functions",
    columns,
    heading: (column) => button(column.title, () => sortBy(column), column.title),
    onSelect: ({ key }) => update({ chosen: key, chosenPath: [] }),
  });
  const sorting = () => ({
    column: sortColumnMeant(columns, state.sort) ?? columns[1],
    isTurned: state.sort.startsWith("-"),
  });

  /** @param {Column<Sum>} column */
  function sortBy(column) {
    const now = sorting();
    update({ sort: (now.column === column && !now.isTurned ? "-" : "") + sortWordOf(column) });
  }

  function fill() {
    const { column, isTurned } = sorting();
    const keyed = state.figures.byFunction
      .filter(({ key }) => state.matches?.has(key) ?? true)
      .map((sum) => ({ sum, value: column.value?.(sum) ?? 0 }));
    const sign = (typeof keyed[0]?.value === "string") === isTurned ? -1 : 1;

    keyed.sort((a, b) =>
      a.value === b.value
        ? b.sum.total.value - a.sum.total.value
        : a.value > b.value
          ? sign
          : -sign,
    );
    grid.rows = keyed.map(({ sum }) => sum);
    [...grid.headings.cells].forEach((cell, index) => {
      cell.ariaSort = columns[index] !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    grid.rewind();
  }

  let revealed = "";
  watch(["figures", "matches", "sort"], fill);
  watch(["figures", "matches", "sort", "selected", "chosen", "table", "isDark"], () => {
    const place = `${state.chosen} ${state.table}`;
    grid.cursor = grid.rows.findIndex(({ key }) => key === state.selected);
    if (state.chosen && place !== revealed) grid.reveal();
    else grid.draw();
    revealed = place;
  });
}
