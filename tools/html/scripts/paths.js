// Finds the call that a list of functions means. The list may lack frames: it was typed, or it was
// taken while they were hidden.

/**
 * Each sampled stack that has these functions in this order, as far as the last of them.
 * @param {number[]} wanted
 * @param {boolean} isInverted
 */
function* pathsThrough(wanted, isInverted) {
  for (const entry of recorded.entriesTo((func) => func === wanted.at(-1))) {
    for (let stack = entry; stack < recorded.end[entry]; stack++) {
      const size = everything.self.sizeOf(stack);
      if (size === 0) continue;
      const frames = recorded.functionsOf(stack);
      if (isInverted) frames.reverse();
      let met = 0;
      const last = frames.findIndex((func) => func === wanted[met] && ++met === wanted.length);
      if (last >= 0) yield { frames: frames.slice(0, last + 1), size };
    }
  }
}

/**
 * The visible path through these functions: the one with only hidden frames between them, or else
 * the hottest. It disregards the filters, so that they never turn one call into another.
 * @param {number[]} wanted
 * @param {boolean} isInverted
 * @param {Uint8Array} isHidden By function.
 */
function completePath(wanted, isInverted, isHidden) {
  /** @type {Map<string, {path: number[], size: number}>} */
  const found = new Map();
  for (const { frames, size } of pathsThrough(wanted, isInverted)) {
    const path = frames.filter((func) => !isHidden[func]);
    const key = path.join();
    found.set(key, { path, size: size + (found.get(key)?.size ?? 0) });
  }
  let best = found.get(wanted.filter((func) => !isHidden[func]).join());
  if (best) return best.path;
  for (const candidate of found.values()) if (candidate.size > (best?.size ?? 0)) best = candidate;
  return best?.path ?? null;
}

/** @type {(path: number[]) => number[]} [hidden] is no recorded frame. */
const recordedPart = (path) => path.filter((func) => func !== sites.func[HIDDEN_SITE]);

/**
 * @param {number[]} path
 * @param {boolean} isInverted
 */
function isPathOfProfile(path, isInverted) {
  const real = recordedPart(path);
  return real.length === 0 || !pathsThrough(real, isInverted).next().done;
}

/**
 * The call that a path means, or the nearest above it that has samples.
 * @param {Call} root
 * @param {number[]} path
 * @param {(call: Call) => boolean} [isOpen]
 */
function callMeant(root, path, isOpen) {
  const { figures, isInverted } = root.tree;
  const { isHidden } = figures.stacks;
  let visible = path.filter((func) => !isHidden[func]);

  if (root.follow(visible).depth < visible.length) {
    const real = recordedPart(path);
    visible = real.length === 0 ? [] : (completePath(real, isInverted, isHidden) ?? visible);
  }
  const call = root.follow(visible, isOpen);
  return { call, isReached: call.depth === visible.length };
}
