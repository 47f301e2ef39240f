// What was profiled, what is wrong with the profile, and the theme.

/**
 * @param {Summary} summary
 * @param {Amount} whole
 */
function factsOfProfile(summary, whole) {
  const { clock, ended, elapsed, files, cutSamples, keptPercent } = summary;
  const threads = isDiff ? 0 : lanes.filter((lane) => lane.tid).length;
  const samples = counted(whole.samples, "sample");
  const time = whole.waiting
    ? `${inTimeUnits(whole.ns - whole.waiting)} running, ${inTimeUnits(whole.waiting)} waiting`
    : `${inTimeUnits(whole.ns)} of CPU`;
  const isTimed = !summary.hasBareCounts && whole.samples > 0;
  return [
    isTimed && time,
    elapsed,
    isTimed ? `${samples} (one every ${inTimeUnits(whole.ns / whole.samples)})` : samples,
    isTimed && clock !== "unknown" && `${clock} clock`,
    threads && counted(threads, "thread"),
    files > 1 && counted(files, "file"),
    ended && `ended: ${ended}`,
    cutSamples && `${counted(cutSamples, "stack")} cut`,
    keptPercent < 100 && `filtered to ${inPercent(keptPercent)} of the profile`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function startHeader() {
  const { summaries } = data;
  const sideName = (/** @type {number} */ side) => (isDiff ? ["Before: ", "After: "][side] : "");
  const title = isDiff ? summaries.map(({ source }) => source).join(" → ") : summaries[0].title;

  byId("title").textContent = byId("title").title = title;
  document.title = `${title} · sampler`;
  summaries.forEach((summary, side) => {
    const facts = factsOfProfile(summary, isDiff ? lanes[side].total : everything.whole);
    byId("facts").append(element("div", "", sideName(side), facts));
    for (const note of summary.notes) {
      byId("facts").append(element("div", "note", sideName(side), `Note: ${note}`));
    }
    for (const warning of summary.warnings) {
      byId("warnings").append(element("li", "", sideName(side), warning));
      byId("warnings").hidden = false;
    }
  });
  byId("show-help").onclick = () => /** @type {HTMLDialogElement} */ (byId("help")).showModal();
}

function startTheme() {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  preference.onchange = () => update({ isDark: preference.matches });
  byId("theme").onclick = () => update({ isDark: !state.isDark });
  update({ isDark: preference.matches });
  watch(["isDark"], () => document.documentElement.classList.toggle("dark", state.isDark));
}
