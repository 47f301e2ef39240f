// A tree of stacks: the recorded one, or that less the frames that are hidden.

/** The data's site 1, which stands for the code of a stack that has none left. */
const HIDDEN_SITE = 1;

/**
 * As replace_stacks() in model/hiding.c, but stacks that become alike stay apart: all who read the
 * tree sum by function. Gives the tree, callers first, and where each old stack is in it.
 * @param {{caller: Int32Array, site: Int32Array}} old Callers first.
 * @param {Uint8Array} isHidden By function.
 */
function withoutFrames(old, isHidden) {
  const [caller, site, placeOf] = [0, 0, 0].map(() => new Int32Array(old.site.length + 1));
  const hiddenStack = 1;
  let count = 2;

  site[hiddenStack] = HIDDEN_SITE;
  placeOf[0] = hiddenStack;
  for (let stack = 1; stack < old.site.length; stack++) {
    const func = sites.func[old.site[stack]];
    const outer = placeOf[old.caller[stack]];
    placeOf[stack] = isHidden[func] ? outer : count;
    if (isHidden[func]) continue;
    const isTop = outer === hiddenStack && !(functions[func].isState && old.caller[stack] > 0);
    caller[count] = isTop ? 0 : outer;
    site[count++] = old.site[stack];
  }
  return { count, caller, site, placeOf };
}

/** Numbered depth first: those under a stack follow it, up to its `end`. Stack 0 is the root. */
class Stacks {
  /**
   * @param {{caller: Int32Array, site: Int32Array}} source Callers first.
   * @param {Uint8Array} isHidden By function.
   */
  constructor(source, isHidden) {
    const tree = withoutFrames(source, isHidden);
    const { count } = tree;
    const size = new Int32Array(count).fill(1);
    for (let id = count - 1; id > 0; id--) size[tree.caller[id]] += size[id];

    const [renumbered, caller, site, func, end] = [0, 0, 0, 0, 0].map(() => new Int32Array(count));
    const depth = new Int32Array(count);
    end[0] = 1;
    for (let id = 1; id < count; id++) {
      // Until all are placed, `end` is where a stack's next callee goes.
      const outer = renumbered[tree.caller[id]];
      const stack = (renumbered[id] = end[outer]);
      end[outer] += size[id];
      end[stack] = stack + 1;
      caller[stack] = outer;
      depth[stack] = depth[outer] + 1;
      site[stack] = tree.site[id];
      func[stack] = sites.func[site[stack]];
    }
    this.isHidden = isHidden;
    this.count = count;
    this.caller = caller;
    this.depth = depth;
    this.site = site;
    this.func = func;
    this.end = end;
    /** Where the samples of each of the source's stacks go. */
    this.placeOf = tree.placeOf;
    for (let id = 0; id < this.placeOf.length; id++)
      this.placeOf[id] = renumbered[this.placeOf[id]];
  }

  /**
   * The stacks at which a function that passes the test is first met.
   * @param {(func: number) => boolean} test
   */
  entriesTo(test) {
    const found = [];
    for (let stack = 1; stack < this.count; stack++) {
      if (!test(this.func[stack])) continue;
      found.push(stack);
      stack = this.end[stack] - 1;
    }
    return found;
  }

  /**
   * The functions of a stack, from the outermost.
   * @param {number} stack
   */
  functionsOf(stack) {
    const found = [];
    for (; stack > 0; stack = this.caller[stack]) found.push(this.func[stack]);
    return found.reverse();
  }
}
