// Finds functions by name, and says what share of the time is in them.

/**
 * Names are full of *, ( and [, so the query is a regular expression only if no name contains it.
 * @param {string} query
 */
function functionsMatching(query) {
  /** @type {(test: (name: string) => boolean) => Set<number>} */
  const passing = (test) =>
    new Set([...functions.keys()].filter((func) => func && test(functions[func].name)));
  const lowerCase = query.toLowerCase();
  const found = passing((name) => name.toLowerCase().includes(lowerCase));
  if (found.size > 0) return found;
  try {
    const pattern = new RegExp(query, "i");
    return passing((name) => pattern.test(name));
  } catch {
    return found; // a pattern that is still being typed
  }
}

function describeMatches() {
  const { matches, figures } = state;
  if (!matches) return "";
  const [sum] = figures.sumBy((stack) => Number(matches.has(stacks.func[stack])));
  if (!sum) return "No match";
  const count = figures.byFunction.filter(({ key }) => matches.has(key)).length;
  const share = isDiff
    ? `${inPercent(sum.total.before)} → ${inPercent(sum.total.after)}`
    : withMargin(sum.total, figures.whole);
  return `Matched ${share} in ${counted(count, "function")}`;
}

/** @param {string} query */
function searchFor(query) {
  inputById("search").value = query;
  update({ matches: query ? functionsMatching(query) : null });
}

function startSearch() {
  const input = inputById("search");
  input.oninput = () => searchFor(input.value);
  watch(["matches", "figures"], () => (byId("matched").textContent = describeMatches()));
}
