// Every function, or those that the search found, sorted by any column.

/**
 * @param {Measure} measure
 * @returns {Column<Sum>}
 */
function changeColumn(measure) {
  return {
    title: `${MEASURE_TITLES[measure]} change`,
    width: 116,
    isNumber: true,
    value: (sum) => Math.abs(sum[measure].change),
    cell(sum) {
      const isReal = isRealChange(sum, measure);
      const cell = changeCell(sum[measure].change, isReal, marginLabel(noiseOf(sum, measure)));
      cell.title = isReal ? "A real change" : "No more than noise";
      return cell;
    },
  };
}

/** @returns {Column<Sum>[]} The table starts sorted by the first that holds numbers. */
function functionColumns() {
  /** @type {Column<Sum>} */
  const name = {
    title: "Function",
    value: ({ key }) => functions[key].shortName,
    cell: ({ key }) => element("td", "", ...functionLabel(key)),
  };
  /** @type {Column<Sum>} */
  const module = {
    title: "Module",
    width: 140,
    value: ({ key }) => functions[key].module,
    cell: ({ key }) => element("td", "faint", functions[key].module),
  };
  /** @type {Column<Sum>} */
  const verdict = {
    title: "Verdict",
    width: 72,
    value: (sum) => (isRealChange(sum, "total") || isRealChange(sum, "self") ? "real" : "noise"),
    cell: (sum) =>
      element("td", verdict.value(sum) === "real" ? "" : "faint", `${verdict.value(sum)}`),
  };
  if (isDiff)
    return [name, changeColumn("total"), changeColumn("self"), ...beforeAndAfterColumns(), verdict];
  const modules = functions.some((func) => func.module) ? [module] : [];
  return [name, shareColumn("self"), shareColumn("total"), ...extentColumns(), ...modules];
}

function startFunctionTable() {
  const columns = functionColumns();
  let sorting = { column: columns[1], sign: -1 };
  /** @type {Grid<Sum>} */
  const grid = new Grid(byId("functions"), {
    role: "grid",
    label: "Functions",
    render: (sum) => element("tr", "", ...columns.map((column) => column.cell(sum))),
    onSelect: ({ key }) => update({ selected: key }),
  });
  const findSelected = () =>
    (grid.cursor = grid.rows.findIndex(({ key }) => key === state.selected));

  function fill() {
    const { column, sign } = sorting;
    const keyed = state.figures.byFunction
      .filter(({ key }) => state.matches?.has(key) ?? true)
      .map((sum) => ({ sum, value: column.value(sum) }));
    keyed.sort((a, b) =>
      a.value === b.value ? b.sum.total.ns - a.sum.total.ns : a.value > b.value ? sign : -sign,
    );
    grid.rows = keyed.map(({ sum }) => sum);
    [...grid.headings.cells].forEach((cell, index) => {
      cell.ariaSort = columns[index] !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    findSelected();
    grid.scroller.scrollTop = 0;
    grid.draw();
  }

  for (const column of columns) {
    const heading = grid.headings.appendChild(
      headingCell(column, element("button", "", column.title)),
    );
    heading.onclick = () => {
      sorting = {
        column,
        sign: column === sorting.column ? -sorting.sign : column.isNumber ? -1 : 1,
      };
      fill();
    };
  }
  watch(["figures", "matches"], fill);
  grid.select(0);
  watch(["selected", "table", "isDark"], () => {
    findSelected();
    grid.reveal();
  });
}
