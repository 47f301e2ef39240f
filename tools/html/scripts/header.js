// What was profiled and how it ended, or a diff's verdict; and what is amiss.

const MOST_FAILURES_NAMED = 4;
const MOST_CAUSES_NAMED = 5;

/**
 * @param {Summary} summary
 * @param {Amount} whole
 */
function factsOfProfile(summary, whole) {
  const { clock, elapsed, total, files, truncatedSamples, keptPercent } = summary;
  const threads = lanes.filter((lane) => lane.tid).length;
  const processes = data.processes.filter(({ isLast }) => isLast).length;
  const samples = counted(whole.samples, "sample");
  const time = whole.waiting
    ? `${inTimeUnits(whole.running)} running, ${inTimeUnits(whole.waiting)} waiting`
    : `${inTimeUnits(whole.value)} of CPU`;
  const isTimed = metric.isClock && whole.samples > 0;
  return [
    isTimed && time,
    elapsed,
    isTimed
      ? `${samples} (one every ${inTimeUnits(whole.value / whole.samples)})`
      : metric.isClock
        ? samples
        : total,
    isTimed && clock && `${clock} clock`,
    threads && counted(threads, "thread"),
    processes > 1 && counted(processes, "process"),
    files > 1 && counted(files, "file"),
    truncatedSamples && `${counted(truncatedSamples, "stack")} truncated`,
    keptPercent < 100 && `filtered to ${inPercent(keptPercent)} of the profile`,
  ];
}

/** @type {(process: {ended: string, hasFailed: boolean}) => Content} */
const endingOf = ({ ended, hasFailed }) =>
  ended && element("span", hasFailed ? "failed" : "", `ended: ${ended}`);

/** A button for each way in which the other processes failed, which narrows the page to them. */
function failureButtons() {
  const failed = groups.filter(
    ({ process }) => process?.hasFailed && process.pid !== data.summaries[0].pid,
  );
  const ways = [...groupedBy(failed, ({ name, process }) => `${name}: ${process?.ended}`)];
  const rest = ways.splice(MOST_FAILURES_NAMED).flatMap(([, alike]) => alike);

  if (rest.length > 0) ways.push(["other failures", rest]);
  return ways.map(([words, alike]) => {
    const count = alike.length > 1 ? ` ×${DIGITS.format(alike.length)}` : "";
    const show = () => {
      update({ picked: leavesOf(alike), isTimelineFolded: false });
      scrollToPicked();
    };
    const made = button(words, show, words + count);
    return Object.assign(made, { className: "link failed", title: "Show only these" });
  });
}

function describeProfile() {
  const [summary] = data.summaries;
  const failures = failureButtons();
  const facts = [...factsOfProfile(summary, everything.whole), endingOf(summary), ...failures];

  byId("title").textContent = byId("title").title = summary.title;
  byId("facts").append(element("div", "", ...dotted(facts)));
  if (summary.others.length > 0)
    byId("facts").append(element("div", "note", "Also recorded: ", ...dotted(summary.others)));
  document.title = `${summary.title} · sampler`;
}

/** @param {Diff["causes"][0]} cause */
function causeButton([func, measure]) {
  const amount = state.figures.ofFunction.get(func)?.[measure] ?? new Amount();
  const name = functions[func].shownName + (measure === "self" ? " (self)" : "");
  const change = element("span", toneOf(amount, true), signedChange(amount));
  const made = button(name, () => update({ chosen: func }), element("span", "", name), " ", change);
  return Object.assign(made, { className: "link", title: functions[func].name });
}

/** @param {Diff} diff */
function describeDiff({ headline, direction, remarks, sides }) {
  const causeLine = element("div");

  document.body.classList.add("diff");
  byId("title").textContent = headline;
  byId("title").className = `verdict ${["shrank", "", "grew"][direction + 1]}`;
  byId("facts").append(causeLine);
  watch(["quantity"], () => {
    const named = causes.slice(0, MOST_CAUSES_NAMED).map(causeButton);
    const more =
      causes.length > named.length && `${causes.length - named.length} more in the table`;
    causeLine.hidden = causes.length === 0 || state.quantity !== "time";
    causeLine.replaceChildren(
      element("b", "", causes.length > 1 ? "Causes " : "Cause "),
      ...dotted([...named, more]),
    );
  });
  sides.forEach(({ name, facts }, side) => {
    const summary = data.summaries[side];
    const kept = summary.keptPercent < 100 && `filtered to ${inPercent(summary.keptPercent)}`;
    const command = summary.title !== name && summary.title;
    const all = [element("strong", "", name), ...facts, kept, endingOf(summary), command];
    const line = element(
      "div",
      "side",
      element("b", "", ["Before ", "After "][side]),
      ...dotted(all),
    );
    byId("facts").append(Object.assign(line, { title: line.textContent }));
  });
  byId("facts").append(...remarks.map((remark) => element("div", "note", remark)));
  document.title = `${sides[0].name} → ${sides[1].name} · sampler`;
}

/** What the user asked for and did not get. */
function problems() {
  const { rangeProblem, unmatchedHides, strayWords } = state;
  return [
    rangeProblem,
    ...unmatchedHides.map(
      (typed) => `“${typed}” matches no function or module, so it hides nothing.`,
    ),
    strayWords.length > 0 && `In the address, this means nothing here: ${strayWords.join(", ")}`,
  ].flatMap((text) => (text ? [element("li", "", text)] : []));
}

/** @param {string} id */
function offerDialog(id) {
  byId(`show-${id}`).onclick = () => /** @type {HTMLDialogElement} */ (byId(id)).showModal();
}

/** Whoever passes the page on should see whose text is in it. */
function listSources() {
  const paths = [...new Set(data.files.flatMap(({ origin }) => origin || []))].sort();
  for (const path of paths) byId("sources").children[2].append(element("li", "", path));
  byId("show-sources").textContent = counted(paths.length, "source file");
  byId("show-sources").hidden = paths.length === 0;
  offerDialog("sources");
}

/** Folded, the warnings and notes leave their count, so that none goes unseen. */
function startFoldingOfWarnings() {
  const counts = [
    { thing: "warning", count: byId("warnings").children.length },
    { thing: "note", count: byId("facts").querySelectorAll(".note").length },
  ].filter(({ count }) => count > 0);

  byId("fold-warnings").hidden = counts.length === 0;
  byId("fold-warnings").classList.toggle("has-warnings", counts[0]?.thing === "warning");
  byId("fold-warnings").append(counts.map(({ count, thing }) => counted(count, thing)).join(", "));
  offerFolding("fold-warnings", byId("top"), "areWarningsFolded");
}

function startHeader() {
  if (data.diff) describeDiff(data.diff);
  else describeProfile();
  data.summaries.forEach(({ notes, warnings }, side) => {
    const whose = isDiff ? ["Before: ", "After: "][side] : "";
    byId("facts").append(...notes.map((note) => element("div", "note", `${whose}Note: ${note}`)));
    byId("warnings").append(...warnings.map((warning) => element("li", "", whose, warning)));
  });
  startFoldingOfWarnings();
  watch(["rangeProblem", "unmatchedHides", "strayWords"], () =>
    byId("problems").replaceChildren(...problems()),
  );
  listSources();
  offerDialog("help");
}
