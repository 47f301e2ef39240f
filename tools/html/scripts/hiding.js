// Which functions a pattern of --hide means. It follows model/hiding.c and model/function_name.c,
// but knows no symbols, paths or partial signatures.

/**
 * A test for a shell pattern. It takes no more than the product of the lengths, unlike a RegExp.
 * @param {string} pattern
 * @returns {(text: string) => boolean}
 */
function shellPattern(pattern) {
  const tokens = pattern.match(/\[[!^]?.[^\]]*\]|\\?./gsu) ?? [];
  const tests = tokens.map((token) => {
    if (token === "*") return null;
    if (token === "?") return () => true;
    const [, not, members] = token.match(/^\[([!^]?)(.+)\]$/su) ?? [];
    const ranges = members?.match(/.-.|./gsu)?.map((range) => [...range]) ?? [[[...token].pop()]];
    return (/** @type {string} */ letter) =>
      ranges.some(([low = "", , high = low]) => low <= letter && letter <= high) === !not;
  });
  return (text) => {
    const letters = [...text];
    let [token, lastStar, afterStar] = [0, -1, 0];
    for (let at = 0; at < letters.length;) {
      if (tests[token] === null) [lastStar, afterStar] = [token++, at];
      else if (tests[token]?.(letters[at])) [token, at] = [token + 1, at + 1];
      else if (lastStar >= 0) [token, at] = [lastStar + 1, ++afterStar];
      else return false;
    }
    return tests.slice(token).every((test) => test === null);
  };
}

/**
 * The ways to name a function. The first that fits any function is the one that is meant.
 * @param {string} typed
 * @returns {((func: FunctionFacts) => boolean)[]}
 */
function nameTests(typed) {
  const fits = shellPattern(typed);
  /** @type {(func: FunctionFacts, at: number) => boolean} But for a clone's suffix or a remark. */
  const isRest = ({ shortName, mayHaveSuffix }, at) =>
    shortName.startsWith(typed, at) &&
    (at + typed.length === shortName.length ||
      (mayHaveSuffix && ". ".includes(shortName[at + typed.length])));
  return [
    ({ name }) => name === typed,
    (func) => isRest(func, 0),
    ({ shownName }) => shownName === typed,
    (func) =>
      [...func.shortName.matchAll(func.shortName === func.name ? /[:.]/g : /[:. ]/g)].some(
        ({ index }) => isRest(func, index + 1),
      ),
    ({ name, shortName, shownName }) =>
      /[*?]/.test(typed) &&
      (/[<(]/.test(typed) ? [name, shortName, shownName] : [shortName]).some(fits),
  ];
}

/**
 * @param {(func: FunctionFacts) => boolean} test
 */
function functionsPassing(test) {
  return [...functions.keys()].filter((func) => func > 0 && test(functions[func]));
}

/** @param {string} typed */
function functionsNamed(typed) {
  for (const test of nameTests(typed)) {
    const found = functionsPassing(test);
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * "libc", "libc.so" and "libc.so.6" all mean the last.
 * @param {string} typed
 */
function functionsInModule(typed) {
  const fits = shellPattern(typed);
  const stem = typed + (typed.includes(".so") ? "." : ".so");
  /** @param {string} name */
  const isMeant = (name) => name !== "" && (name === typed || name.startsWith(stem) || fits(name));
  return functionsPassing(({ module, binary }) => isMeant(module) || isMeant(binary));
}

/** @param {View} view */
function hiddenFunctions({ hide, hideFunctions, hideModules, isOwnCode }) {
  const isHidden = Uint8Array.from(functions, ({ isLibrary, module }, func) =>
    Number(
      (isOwnCode && isLibrary) || hideFunctions.includes(func) || hideModules.includes(module),
    ),
  );
  const unmatched = [];
  for (const typed of hide) {
    const meant = [...functionsNamed(typed), ...functionsInModule(typed)];
    for (const func of meant) isHidden[func] = 1;
    if (meant.length === 0) unmatched.push(typed);
  }
  return { isHidden, unmatched };
}
