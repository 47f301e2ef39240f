// The tree of calls that the flame graph and the call tree show. It grows only where it is looked
// at: whole, an inverted tree has a node for every frame of every stack.

class Call {
  depth = 0;
  /** The function at the top of its branch. */
  first = 0;
  total = new Amount();
  self = new Amount();
  /** In every stack that has it. */
  isInlined = true;
  /** The stacks whose innermost frame is this call. @type {number[]} */
  members = [];
  /** In an inverted tree, for each member, the sampled stack that it is part of. @type {number[]} */
  origins = [];
  /** @type {Call[] | null} */
  #children = null;

  /**
   * @param {{figures: Figures, isInverted: boolean}} tree
   * @param {Call | null} parent
   * @param {number} func
   */
  constructor(tree, parent, func) {
    this.tree = tree;
    this.parent = parent;
    this.func = func;
    if (parent) this.depth = parent.depth + 1;
    this.first = parent?.first || func;
  }

  /**
   * @param {Figures} figures
   * @param {boolean} isInverted
   */
  static root(figures, isInverted) {
    const root = new Call({ figures, isInverted }, null, 0);
    root.total = figures.whole;
    root.isInlined = false;
    root.members.push(0);
    return root;
  }

  /** The largest comes first. */
  get children() {
    if (!this.#children) {
      /** @type {Map<number, Call>} */
      const found = new Map();
      if (this.tree.isInverted) this.#findCallers(found);
      else this.#findCallees(found);
      this.#children = [...found.values()].sort(
        (a, b) => b.total.value - a.total.value || a.func - b.func,
      );
    }
    return this.#children;
  }

  /** From the root's child down to this call. */
  get path() {
    const calls = [];
    for (let call = /** @type {Call} */ (this); call.parent; call = call.parent) calls.push(call);
    return calls.reverse();
  }

  /** The same, as functions. */
  get functionPath() {
    return this.path.map(({ func }) => func);
  }

  /** What the call is a part of: in an inverted tree, the innermost function's self time. */
  get partOf() {
    /** @type {[func: number, measure: Measure]} */
    const whole = this.tree.isInverted ? [this.first, "self"] : [this.func, "total"];
    return whole;
  }

  /**
   * The call below this one that these functions lead to, as far as they do.
   * @param {number[]} path
   * @param {(call: Call) => boolean} [isOpen] Whether the way goes through it.
   */
  follow(path, isOpen = () => true) {
    let call = /** @type {Call} */ (this);
    for (const func of path) {
      const child = call.children.find((candidate) => candidate.func === func);
      if (!child || !isOpen(child)) break;
      call = child;
    }
    return call;
  }

  /**
   * The way from the root to the hottest call of a function at or below this call, if it has one.
   * @param {number} func
   */
  pathToHottest(func) {
    const { stacks, self, total } = this.tree.figures;
    /** @type {(candidates: number[], amounts: typeof total) => number} */
    const largest = (candidates, amounts) =>
      candidates.reduce((a, b) => (a && amounts.sizeOf(a) >= amounts.sizeOf(b) ? a : b), 0);
    const own = this.functionPath;

    if (own.includes(func)) return own.slice(0, own.lastIndexOf(func) + 1);
    if (this.children.some((child) => child.func === func)) return [...own, func];
    const isBelow = new Uint8Array(stacks.count).fill(Number(!this.parent));
    const entries = stacks.entriesTo((candidate) => candidate === func);
    if (!this.tree.isInverted) {
      for (const member of this.members) isBelow.fill(1, member, stacks.end[member]);
      const hottest = largest(
        entries.filter((stack) => isBelow[stack] && total.sizeOf(stack)),
        total,
      );
      return hottest ? stacks.functionsOf(hottest) : null;
    }
    for (const origin of this.origins) isBelow[origin] = 1;
    const origins = [];
    for (const entry of entries) {
      for (let stack = entry; stack < stacks.end[entry]; stack++)
        if (isBelow[stack] && self.sizeOf(stack)) origins.push(stack);
    }
    const callers = stacks.functionsOf(largest(origins, self)).reverse();
    return callers.length > 0 ? callers.slice(0, callers.indexOf(func) + 1) : null;
  }

  /**
   * Adds up the samples by how many frames they go on for past this call, and makes no calls.
   * @param {Float64Array} byFrames The last place takes all that go further.
   */
  addReaches(byFrames) {
    const { stacks, self } = this.tree.figures;
    const { depth, end } = stacks;
    /** @type {(frames: number, stack: number) => void} */
    const add = (frames, stack) =>
      void (byFrames[Math.min(frames, byFrames.length - 1)] += self.valueAt(stack));

    this.members.forEach((member, i) => {
      if (this.tree.isInverted) return add(depth[member] - 1, this.origins[i]);
      for (let stack = member; stack < end[member]; stack++)
        add(depth[stack] - depth[member], stack);
    });
  }

  /**
   * @param {Map<number, Call>} found
   * @param {number} stack
   */
  #childWith(found, stack) {
    const { stacks } = this.tree.figures;
    const func = stacks.func[stack];
    let child = found.get(func);
    if (!child) found.set(func, (child = new Call(this.tree, this, func)));
    child.members.push(stack);
    child.isInlined &&= sites.isInlined[stacks.site[stack]] === 1;
    return child;
  }

  /** @param {Map<number, Call>} found */
  #findCallees(found) {
    const { stacks, self, total } = this.tree.figures;
    for (const member of this.members) {
      for (let stack = member + 1; stack < stacks.end[member]; stack = stacks.end[stack]) {
        if (total.sizeOf(stack) === 0) continue;
        const child = this.#childWith(found, stack);
        total.addTo(stack, child.total);
        self.addTo(stack, child.self);
      }
    }
  }

  /** @param {Map<number, Call>} found */
  #findCallers(found) {
    const { stacks, self } = this.tree.figures;
    const { members, origins, parent } = this;
    for (let i = 0, count = parent ? members.length : stacks.count; i < count; i++) {
      const stack = parent ? stacks.caller[members[i]] : i;
      const origin = parent ? origins[i] : i;
      if (stack === 0 || (!parent && self.sizeOf(origin) === 0)) continue;
      const child = this.#childWith(found, stack);
      child.origins.push(origin);
      self.addTo(origin, child.total);
    }
  }
}
