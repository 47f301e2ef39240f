// The selected function: who calls it, what it calls, and its hot lines.

const MOST_NEIGHBOURS = 50;
const FIRST_NEIGHBOURS = 5;
const MOST_HOT_LINES = 12;
const SHARE_HEADING = { title: "", width: 62, isNumber: true };

/** @type {(a: Sum, b: Sum) => number} */
const largerFirst = (a, b) =>
  isDiff ? Math.abs(b.total.change) - Math.abs(a.total.change) : b.total.ns - a.total.ns;

/**
 * @param {string} title
 * @param {(stack: number) => number} neighbourOf The function to count a stack under, or 0.
 */
function neighbourTable(title, neighbourOf) {
  const sums = state.figures.sumBy(neighbourOf).sort(largerFirst);
  const body = element("tbody");
  const headings = element("tr", "", headingCell({ title }), headingCell(SHARE_HEADING));
  const table = element("table", "", element("thead", "", headings), body);

  /** @param {number} count */
  function show(count) {
    const rows = sums.slice(0, count).map(({ key, total }) => {
      const link = element("button", "", ...functionLabel(key));
      const share = isDiff
        ? changeCell(total.change, Math.abs(total.change) >= 1)
        : meterCell(total.percentOf(state.figures.whole));
      link.onclick = () => {
        update({ selected: key });
        byId("details").focus();
      };
      return element("tr", "", element("td", "", link), share);
    });
    const more = element("button", "faint", `${DIGITS.format(sums.length - count)} more…`);
    more.onclick = () => show(count + MOST_NEIGHBOURS);
    if (sums.length > count) rows.push(element("tr", "", element("td", "", more)));
    if (sums.length === 0) rows.push(element("tr", "", element("td", "faint", "none")));
    body.replaceChildren(...rows);
  }

  show(FIRST_NEIGHBOURS);
  table.ariaLabel = title;
  return table;
}

/**
 * The hottest lines of one file, in order, each with its neighbours if their text is known.
 * @param {number} file
 * @param {Sum[]} sums By line.
 */
function lineTable(file, sums) {
  const { path, isNewer, lines } = data.files[file];
  const byLine = new Map(sums.map((sum) => [sum.key, sum]));
  const hot = sums.sort(largerFirst).slice(0, MOST_HOT_LINES);
  const around = hot.flatMap(({ key }) => [key - 1, key + 1]).filter((line) => lines[line]?.trim());
  const shown = [...new Set([...hot.map(({ key }) => key), ...around])].sort((a, b) => a - b);
  const indent = Math.min(...shown.map((line) => (lines[line] ?? "").search(/\S/) >>> 0));
  const rows = shown.map((line, index) => {
    const sum = byLine.get(line);
    const shares = [sum?.total, sum?.self].map((amount) =>
      amount?.ns ? meterCell(amount.percentOf(state.figures.whole)) : element("td"),
    );
    const text = element("td", sum ? "" : "faint", lines[line]?.slice(indent) ?? "");
    const isAfterGap = index > 0 && shown[index - 1] !== line - 1 && line in lines;
    text.title = text.textContent ?? "";
    return element(
      "tr",
      isAfterGap ? "after-gap" : "",
      ...shares,
      element("td", "number faint", `${line}`),
      text,
    );
  });
  const name = headingCell({
    title: baseName(path) + (isNewer ? " (changed since the profile)" : ""),
  });
  const figures = ["Total", "Self", "Line"].map((title) =>
    headingCell({ ...SHARE_HEADING, title }),
  );
  const table = element(
    "table",
    "source",
    element("thead", "", element("tr", "", ...figures, name)),
  );

  name.title = path;
  table.ariaLabel = "Hot lines";
  table.append(element("tbody", "", ...rows));
  return table;
}

/** @param {number} func */
function lineTables(func) {
  const files = new Set(
    sites.file.filter((_, site) => sites.func[site] === func && sites.line[site] > 0),
  );
  return [...files].flatMap((file) => {
    const sums = state.figures.sumBy((stack) => {
      const site = stacks.site[stack];
      return stacks.func[stack] === func && sites.file[site] === file ? sites.line[site] : 0;
    });
    return sums.length > 0 ? [lineTable(file, sums)] : [];
  });
}

function renderDetails() {
  const { selected, figures } = state;
  const sum = figures.byFunction.find(({ key }) => key === selected);
  const { name, shortName } = functions[selected];
  const bar = element(
    "div",
    "bar",
    element("h2", "", ...(selected ? functionLabel(selected) : [])),
  );

  if (!sum) {
    const reason = selected
      ? "It has no samples that pass the filters."
      : "No function is selected.";
    return byId("details").replaceChildren(bar, element("div", "nothing", reason));
  }
  /** @type {(amount: Amount) => string} */
  const share = (amount) =>
    isDiff
      ? `${inPercent(amount.before)} → ${inPercent(amount.after)}`
      : withMargin(amount, figures.whole);
  const callerOf = (/** @type {number} */ stack) => stacks.func[stacks.caller[stack]];
  const callers = neighbourTable("Callers", (stack) =>
    stacks.func[stack] === selected ? callerOf(stack) : 0,
  );
  const callees = neighbourTable("Callees", (stack) =>
    callerOf(stack) === selected ? stacks.func[stack] : 0,
  );
  const body = element(
    "div",
    "body",
    element("div", "neighbours", callers, callees),
    ...lineTables(selected),
  );

  if (name !== shortName) body.append(element("p", "faint", name));
  bar.append(faint(`total ${share(sum.total)} · self ${share(sum.self)}`));
  byId("details").replaceChildren(bar, body);
}

function startDetails() {
  watch(["selected", "figures", "isDark"], renderDetails);
}
