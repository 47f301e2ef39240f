// The selected function: who calls it, what it calls, and its hot lines.

const FIRST_NEIGHBOURS = 5;

/**
 * @param {"Callers" | "Callees"} title
 * @param {{key: number, amount: Amount}[]} neighbours
 * @param {Paging} paging
 */
function neighbourTable(title, neighbours, paging) {
  const size = (/** @type {Amount} */ amount) => (isDiff ? Math.abs(amount.change) : amount.value);
  const sorted = neighbours.sort((a, b) => size(b.amount) - size(a.amount));
  const { shown, rest } = paging.split(title, sorted, FIRST_NEIGHBOURS);
  const rows = shown.map(({ key, amount }) => {
    const link = button(`${title} ${key}`, () => update({ chosen: key }), ...functionLabel(key));
    const figure = isDiff
      ? changeCell(amount, isRealPart(amount, title === "Callers" ? state.selected : key, "total"))
      : meterCell(amount.percentOf(state.figures.whole));
    return element("tr", "", element("td", "", link), figure);
  });
  const headings = [
    headingCell({ title }),
    headingCell({ ...FIGURE_HEADING, width: isDiff ? 80 + MORE_FOR_FIGURES : 62 }),
  ];

  if (rest.length > 0) {
    const words = `${DIGITS.format(rest.length)} more…`;
    const more = paging.moreButton(title, shown.length, `${title} ${rest[0].key}`, words);
    rows.push(element("tr", "", element("td", "", more)));
  }
  if (rows.length === 0) rows.push(element("tr", "", element("td", "faint", "none")));
  const head = element("thead", "", element("tr", "", ...headings));
  return Object.assign(element("table", "", head, element("tbody", "", ...rows)), {
    ariaLabel: title,
  });
}

/**
 * @param {Sum} sum
 * @param {Measure} measure
 */
function figureOf(sum, measure) {
  const tone = isDiff ? toneOf(sum[measure], verdictOn(sum.key, measure).isReal) : "faint";
  return element("span", tone, `${measure} ${inBrief(sum[measure])}`);
}

/** @param {number} func */
function hidingButtons(func) {
  const { module } = functions[func];
  return [
    button("hide function", () => hideAlso("hideFunctions", func), "Hide this function"),
    ...(module
      ? [button("hide module", () => hideAlso("hideModules", module), `Hide ${module}`)]
      : []),
  ];
}

/** @param {Paging} paging */
function renderDetails(paging) {
  const { selected, figures } = state;
  const sum = figures.ofFunction.get(selected);
  const { name, shownName } = functions[selected];
  const [bar, body] = byId("details").children;

  bar.replaceChildren(element("h2", "", ...(selected ? functionLabel(selected) : [])));
  if (!sum) {
    const reason = selected
      ? "It has no samples that pass the filters."
      : "No function is selected.";
    return body.replaceChildren(element("div", "nothing", reason));
  }
  const { callers, callees } = figures.neighboursOf(selected);
  const tables = [
    neighbourTable("Callers", callers, paging),
    neighbourTable("Callees", callees, paging),
  ];

  bar.append(element("span", "faint", ...dotted([figureOf(sum, "total"), figureOf(sum, "self")])));
  body.replaceChildren(element("div", "neighbours", ...tables), ...lineTables(selected, paging));
  if (name !== shownName) body.append(element("p", "faint", name));
  if (!isDiff) body.append(element("p", "actions", ...hidingButtons(selected)));
}

function startDetails() {
  /** @type {Paging} */
  const paging = new Paging(() => renderDetails(paging));
  const body = byId("details").children[1];
  let isScrolled = false;

  body.addEventListener("scroll", () => (isScrolled = body.scrollTop + body.scrollLeft > 0));
  watch(["selected"], () => {
    paging.forget();
    if (isScrolled) body.scrollTo(0, 0);
  });
  watch(["selected", "figures", "matches", "isDark"], paging.render);
}
