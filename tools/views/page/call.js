// The tree of calls that the flame graph and the call tree show. It grows only where it is looked
// at: whole, an inverted tree has a node for every frame of every stack.

class Call {
  depth = 0;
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
        (a, b) => b.total.ns - a.total.ns || a.func - b.func,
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

  /**
   * The call in this tree that is nearest to one in another.
   * @param {Call} other
   */
  counterpart(other) {
    let call = /** @type {Call} */ (this);
    for (const { func } of other.tree.isInverted === this.tree.isInverted ? other.path : []) {
      const child = call.children.find((candidate) => candidate.func === func);
      if (!child?.total.ns) break;
      call = child;
    }
    return call;
  }

  /**
   * @param {Map<number, Call>} found
   * @param {number} stack
   */
  #childWith(found, stack) {
    const func = stacks.func[stack];
    let child = found.get(func);
    if (!child) found.set(func, (child = new Call(this.tree, this, func)));
    child.members.push(stack);
    child.isInlined &&= sites.isInlined[stacks.site[stack]] === 1;
    return child;
  }

  /** @param {Map<number, Call>} found */
  #findCallees(found) {
    const { self, total } = this.tree.figures;
    for (const member of this.members) {
      for (let stack = member + 1; stack < stacks.end[member]; stack = stacks.end[stack]) {
        if (total.isEmpty(stack)) continue;
        const child = this.#childWith(found, stack);
        total.addTo(stack, child.total);
        self.addTo(stack, child.self);
      }
    }
  }

  /** @param {Map<number, Call>} found */
  #findCallers(found) {
    const { self } = this.tree.figures;
    /** @type {(stack: number, origin: number) => void} */
    const add = (stack, origin) => {
      if (stack === 0 || self.isEmpty(origin)) return;
      const child = this.#childWith(found, stack);
      child.origins.push(origin);
      self.addTo(origin, child.total);
    };
    if (this.parent)
      this.members.forEach((member, i) => add(stacks.caller[member], this.origins[i]));
    else for (let stack = 1; stack < stacks.count; stack++) add(stack, stack);
  }
}
