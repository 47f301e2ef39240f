// What the views show: a tally, by the stacks that are left after hiding, and by function.

class Figures {
  /**
   * @param {Tally} tally
   * @param {Stacks} stacks
   */
  constructor(tally, stacks) {
    const { byRecordedStack } = tally;

    this.stacks = stacks;
    /** By stack. */
    this.self =
      stacks === recorded ? byRecordedStack : byRecordedStack.movedTo(stacks.placeOf, stacks.count);
    /** With the stacks under it, which follow it. @type {Pick<Amounts, "sizeOf" | "addTo">} */
    this.total = {
      sizeOf: (stack) => this.self.sizeOf(stack, stacks.end[stack]),
      addTo: (stack, sum) => this.self.addTo(stack, sum, stacks.end[stack]),
    };
    this.whole = this.total.addTo(0, new Amount());
    this.whole.inStep = tally.inStep;
    this.byFunction = this.sumBy((stack) => stacks.func[stack]);
    this.ofFunction = new Map(this.byFunction.map((sum) => [sum.key, sum]));
  }

  /**
   * Sums the frames that have the same key. A sample counts once in a total, however many of its
   * frames have that key.
   * @param {(stack: number) => number} keyOf The key of a stack's innermost frame, or 0 for none.
   * @param {number[]} roots Only the stacks from these down are looked at, callers first.
   * @returns {Sum[]}
   */
  sumBy(keyOf, roots = [0]) {
    const [self, end] = [this.self, this.stacks.end];
    /** @type {Map<number, Sum & {countedUntil: number}>} */
    const sums = new Map();
    for (const root of roots) {
      for (let stack = root; stack < end[root]; stack++) {
        if (self.sizeOf(stack, end[stack]) === 0) {
          stack = end[stack] - 1;
          continue;
        }
        const key = keyOf(stack);
        if (key === 0) continue;
        let sum = sums.get(key);
        if (!sum)
          sums.set(key, (sum = { key, self: new Amount(), total: new Amount(), countedUntil: 0 }));
        self.addTo(stack, sum.self);
        if (stack < sum.countedUntil) continue;
        self.addTo(stack, sum.total, end[stack]);
        sum.countedUntil = end[stack];
      }
    }
    return [...sums.values()];
  }

  /**
   * As in `report --callers` and `--callees`, each sample counts for one neighbour: the caller of the
   * function's innermost call, and the callee of its outermost. A call to itself is neither.
   * @param {number} func
   * @returns {Record<"callers" | "callees", {key: number, amount: Amount}[]>}
   */
  neighboursOf(func) {
    const { caller, count, func: funcOf } = this.stacks;
    const entries = this.stacks.entriesTo((candidate) => candidate === func);
    const [callerOf, calleeOf] = [new Int32Array(count), new Int32Array(count)];
    const callers = this.sumBy((stack) => {
      const outer = caller[stack];
      const isEntered = funcOf[stack] === func && funcOf[outer] !== func;
      return (callerOf[stack] = isEntered ? funcOf[outer] : callerOf[outer]);
    }, entries);
    const callees = this.sumBy((stack) => {
      const own = funcOf[stack] === func ? 0 : funcOf[stack];
      return (calleeOf[stack] = calleeOf[caller[stack]] || own);
    }, entries);
    const amounts = (/** @type {Sum[]} */ sums) =>
      sums.map(({ key, self }) => ({ key, amount: self }));
    return { callers: amounts(callers), callees: amounts(callees) };
  }
}
