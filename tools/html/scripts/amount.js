// How much was sampled, in a form that can be summed and still gives a share its margin.

const Z_95 = 1.959964;

class Amount {
  value = 0;
  /** The part of `value` that was spent blocked. */
  waiting = 0;
  samples = 0;
  /** The variance of `value`: for time, the sum of each sample's square. */
  squares = 0;
  /** The part of `value` that was sampled in step with the tick. Only a whole has it. */
  inStep = 0;
  /** In a diff, on each side: its percentage of the profile, or its value in one run. */
  before = 0;
  after = 0;

  get change() {
    return this.after - this.before;
  }

  get isEmpty() {
    return this.value + this.before + this.after === 0;
  }

  get running() {
    return this.value - this.waiting;
  }

  /** @param {Amount} more */
  add(more) {
    this.value += more.value;
    this.waiting += more.waiting;
    this.samples += more.samples;
    this.squares += more.squares;
    this.before += more.before;
    this.after += more.after;
    return this;
  }

  /** @param {Amount} whole */
  percentOf(whole) {
    return whole.value > 0 ? (100 * this.value) / whole.value : 0;
  }

  /**
   * The 95% margin of that percentage: amount_margin() in model/amount.c.
   * @param {Amount} whole
   */
  marginOf(whole) {
    if (whole.value <= 0) return 0;
    const share = this.value / whole.value;
    const restSquares = Math.max(whole.squares - this.squares, 0);
    const doubt = whole.inStep / Z_95;
    const variance =
      ((1 - share) ** 2 * this.squares + share ** 2 * restSquares + doubt ** 2) / whole.value ** 2;
    const pull = (Z_95 ** 2 * Math.max(whole.squares / whole.value, metric.grain)) / whole.value;
    const halfWidth = Math.sqrt(Z_95 ** 2 * Math.max(variance, 0) + pull ** 2 / 4);
    return (100 * (halfWidth + pull * Math.abs(0.5 - share))) / (1 + pull);
  }
}
