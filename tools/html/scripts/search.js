// Finds functions by name, and says what share of the time is in them.

/**
 * It looks at names as they are shown, and whole. They are full of *, ( and [, so the query is a
 * regular expression only if no name contains it.
 * @param {string} query
 */
function functionsMatching(query) {
  /** @type {(test: (name: string) => boolean) => Set<number>} */
  const passing = (test) =>
    new Set(functionsPassing((func) => [func.shownName, func.shortName, func.name].some(test)));
  const lowerCase = spellOutControls(query).toLowerCase();
  const found = passing((name) => name.toLowerCase().includes(lowerCase));
  if (found.size > 0) return found;
  try {
    const pattern = new RegExp(query, "i");
    return passing((name) => pattern.test(name));
  } catch {
    return found; // a pattern that is still being typed
  }
}

/** @param {Set<number>} matches */
function whyNothingMatches(matches) {
  const known = [...matches].filter((func) => everything.ofFunction.has(func));
  const hidden = known.filter((func) => state.stacks.isHidden[func]).length;
  const reasons = [
    hidden && `${counted(hidden, "function")} hidden`,
    known.length > hidden &&
      `${counted(known.length - hidden, "function")} left out by the filters`,
  ].filter(Boolean);

  if (reasons.length > 0) return `No match here: ${reasons.join(", ")}`;
  return data.summaries.some(({ keptPercent }) => keptPercent < 100)
    ? "No match in what the command line's filters kept"
    : "No match";
}

function describeMatches() {
  const { matches, figures, stacks } = state;
  if (!matches) return "";
  const count = figures.byFunction.filter(({ key }) => matches.has(key)).length;
  if (count === 0) return whyNothingMatches(matches);
  const sum = new Amount();
  for (const stack of stacks.entriesTo((func) => matches.has(func)))
    figures.total.addTo(stack, sum);
  return `Matched ${inBrief(sum)} in ${counted(count, "function")}`;
}

function startSearch() {
  const input = inputById("search");
  input.oninput = () => update({ search: input.value.trim() });
  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    update({ chosen: foremostFunction() || state.chosen });
    byId(state.table).focus();
  };
  watch(["search"], () => input.value.trim() !== state.search && (input.value = state.search));
  watch(["matches", "figures"], () => (byId("matched").textContent = describeMatches()));
}
