// How much was sampled, in a form that can be summed and still gives a share its margin.

const Z_95 = 1.959964;

class Amount {
  ns = 0;
  /** The part of `ns` that was spent blocked. */
  waiting = 0;
  samples = 0;
  /** The sum of the square of each sample's ns. */
  squares = 0;
  /** In a diff, its percentage of each profile. */
  before = 0;
  after = 0;

  get change() {
    return this.after - this.before;
  }

  get isEmpty() {
    return this.ns + this.before + this.after === 0;
  }

  /** @param {Amount} whole */
  percentOf(whole) {
    return whole.ns > 0 ? (100 * this.ns) / whole.ns : 0;
  }

  /**
   * The 95% margin of that percentage: amount_margin() in model/amount.c.
   * @param {Amount} whole
   */
  marginOf(whole) {
    if (whole.ns <= 0) return 0;
    const share = this.ns / whole.ns;
    const restSquares = Math.max(whole.squares - this.squares, 0);
    const variance = ((1 - share) ** 2 * this.squares + share ** 2 * restSquares) / whole.ns ** 2;
    const pull = (Z_95 ** 2 * whole.squares) / whole.ns ** 2;
    const halfWidth = Math.sqrt(Z_95 ** 2 * variance + pull ** 2 / 4);
    return (100 * (halfWidth + pull * Math.abs(0.5 - share))) / (1 + pull);
  }
}

/** An amount for each of many things, in columns: as objects they would be too slow to sum. */
class Amounts {
  /** @param {number} count */
  constructor(count) {
    this.ns = new Float64Array(count);
    this.waiting = new Float64Array(count);
    this.samples = new Float64Array(count);
    this.squares = new Float64Array(count);
    this.before = new Float64Array(count);
    this.after = new Float64Array(count);
  }

  /** @param {number} index */
  isEmpty(index) {
    return this.ns[index] + this.before[index] + this.after[index] === 0;
  }

  /**
   * @param {number} index
   * @param {Amount} sum
   */
  addTo(index, sum) {
    sum.ns += this.ns[index];
    sum.waiting += this.waiting[index];
    sum.samples += this.samples[index];
    sum.squares += this.squares[index];
    sum.before += this.before[index];
    sum.after += this.after[index];
    return sum;
  }

  /**
   * The amounts of whole subtrees, for a tree in which parents come before their children.
   * @param {Int32Array} parents
   */
  summedUp(parents) {
    const totals = new Amounts(parents.length);
    const sources = Object.values(this);
    Object.values(totals).forEach((/** @type {Float64Array} */ column, which) => {
      column.set(sources[which]);
      for (let index = parents.length - 1; index > 0; index--) {
        column[parents[index]] += column[index];
      }
    });
    return totals;
  }
}
