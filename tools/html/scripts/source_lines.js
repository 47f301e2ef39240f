// The hot lines of the selected function. A diff shows one side's, since lines move between builds.

const FIRST_HOT_LINES = 12;
const FIGURE_HEADING = { title: "", width: 56, isNumber: true };

/** @param {Amount | undefined} amount */
function lineCell(amount) {
  if (!amount?.value) return element("td");
  if (!isDiff) return meterCell(amount.percentOf(state.figures.whole));
  return element("td", "number", inSideUnits(state.side ? amount.after : amount.before));
}

/**
 * These lines in order, each with its neighbours if their text is known.
 * @param {Record<number, string>} lines
 * @param {Sum[]} hot
 * @param {Sum[]} all
 */
function lineRows(lines, hot, all) {
  const byLine = new Map(all.map((sum) => [sum.key, sum]));
  const around = hot.flatMap(({ key }) => [key - 1, key + 1]).filter((line) => lines[line]?.trim());
  const shown = [...new Set([...hot.map(({ key }) => key), ...around])].sort((a, b) => a - b);
  const indent = Math.min(...shown.map((line) => (lines[line] ?? "").search(/\S/) >>> 0));

  return new Map(
    shown.map((line, index) => {
      const sum = byLine.get(line);
      const text = element("td", sum ? "" : "faint", lines[line]?.slice(indent) ?? "");
      const isAfterGap = index > 0 && shown[index - 1] !== line - 1 && line in lines;
      const cells = [
        lineCell(sum?.total),
        lineCell(sum?.self),
        element("td", "number faint", `${line}`),
      ];
      return [line, element("tr", isAfterGap ? "after-gap" : "", ...cells, text)];
    }),
  );
}

/** @param {SourceFile} file */
function fileTitle({ path, origin, isNewer }) {
  const side = isDiff ? ["Before: ", "After: "][state.side] : "";
  // Both builds may have been made from one path, and then only one of them from this text.
  const isShared = isDiff && data.files.filter((other) => other.path === path).length > 1;
  const remark = !origin
    ? " (its source is not in this report)"
    : isNewer
      ? " (changed since the profile)"
      : isShared
        ? " (may fit one side only)"
        : "";
  return side + baseName(path) + remark;
}

/**
 * @param {number} file
 * @param {Sum[]} sums By line.
 * @param {Paging} paging
 */
function lineTable(file, sums, paging) {
  const { path, lines } = data.files[file];
  const list = `file ${file}`;
  const hot = paging.split(
    list,
    sums.sort((a, b) => b.total.value - a.total.value),
    FIRST_HOT_LINES,
  ).shown;
  const rows = lineRows(lines, hot, sums);
  const rest = sums.filter(({ key }) => !rows.has(key));
  const name = Object.assign(headingCell({ title: fileTitle(data.files[file]) }), { title: path });
  const figures = ["Total", "Self", "Line"].map((title) =>
    headingCell({ ...FIGURE_HEADING, title }),
  );
  const table = element(
    "table",
    "source",
    element("thead", "", element("tr", "", ...figures, name)),
    element("tbody", "", ...rows.values()),
  );

  table.ariaLabel = "Hot lines";
  if (rest.length === 0) return table;
  const more = paging.moreButton(list, hot.length, list, `${counted(rest.length, "more line")}…`);
  const [total, self] = /** @type {Measure[]} */ (["total", "self"]).map((measure) =>
    lineCell(rest.reduce((sum, line) => sum.add(line[measure]), new Amount())),
  );
  table.append(
    element("tfoot", "", element("tr", "", total, self, element("td"), element("td", "", more))),
  );
  return table;
}

/**
 * A table for each file, the hottest first.
 * @param {number} func
 * @param {Paging} paging
 */
function lineTables(func, paging) {
  const { figures, stacks } = state;
  const entries = stacks.entriesTo((candidate) => candidate === func);
  /** @type {(keyOf: (site: number) => number) => Sum[]} */
  const sumBySite = (keyOf) =>
    figures
      .sumBy((stack) => (stacks.func[stack] === func ? keyOf(stacks.site[stack]) : 0), entries)
      .filter(({ total }) => total.value > 0);
  const NO_LINE = -1;
  const files = sumBySite((site) => (sites.line[site] ? sites.file[site] + 1 : NO_LINE));
  const unplaced = files.find(({ key }) => key === NO_LINE);
  /** @type {HTMLElement[]} */
  const tables = files
    .filter((sum) => sum !== unplaced)
    .sort((a, b) => b.total.value - a.total.value)
    .map(({ key }) => {
      const lines = sumBySite((site) => (sites.file[site] === key - 1 ? sites.line[site] : 0));
      return lineTable(key - 1, lines, paging);
    });

  if (unplaced && tables.length > 0)
    tables.push(
      element("p", "faint", `${lineCell(unplaced.total).textContent} is on no known line.`),
    );
  return tables;
}
