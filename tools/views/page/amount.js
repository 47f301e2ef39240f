// How much was sampled, in a form that can be summed and still gives a share its margin.

const Z_95 = 1.959964;

class Amount {
  ns = 0;
  /** The part of `ns` that was spent blocked. */
  waiting = 0;
  samples = 0;
  /** The sum of the square of each sample's ns. */
  squares = 0;
  /** In a diff, on each side: its percentage of the profile, or its ns in one run. */
  before = 0;
  after = 0;

  get change() {
    return this.after - this.before;
  }

  get isEmpty() {
    return this.ns + this.before + this.after === 0;
  }

  get running() {
    return this.ns - this.waiting;
  }

  /** @param {Amount} more */
  add(more) {
    this.ns += more.ns;
    this.waiting += more.waiting;
    this.samples += more.samples;
    this.squares += more.squares;
    this.before += more.before;
    this.after += more.after;
    return this;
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

/** Where each member of an Amount is, in a row of Amounts. */
const [NS, WAITING, SAMPLES, SQUARES, BEFORE, AFTER, ROW_LENGTH] = [0, 1, 2, 3, 4, 5, 6];

/** An amount for each of many things, in one array: as objects they would be too slow to sum. */
class Amounts {
  /** @param {number} count */
  constructor(count) {
    this.cells = new Float64Array(count * ROW_LENGTH);
  }

  /** @param {number} index */
  sizeOf(index) {
    const at = index * ROW_LENGTH;
    return this.cells[at + NS] + this.cells[at + BEFORE] + this.cells[at + AFTER];
  }

  /**
   * @param {number} index
   * @param {number} ns
   * @param {number} count How many samples it stands for.
   * @param {number} isWaiting
   */
  addSample(index, ns, count, isWaiting) {
    const at = index * ROW_LENGTH;
    this.cells[at + NS] += ns;
    this.cells[at + WAITING] += isWaiting * ns;
    this.cells[at + SAMPLES] += count;
    if (count > 0) this.cells[at + SQUARES] += (ns * ns) / count;
  }

  /**
   * @param {number} index
   * @param {number} side
   * @param {number} figure
   */
  addToSide(index, side, figure) {
    this.cells[index * ROW_LENGTH + BEFORE + side] += figure;
  }

  /**
   * @param {number} index
   * @param {Amount} sum
   */
  addTo(index, sum) {
    const at = index * ROW_LENGTH;
    sum.ns += this.cells[at + NS];
    sum.waiting += this.cells[at + WAITING];
    sum.samples += this.cells[at + SAMPLES];
    sum.squares += this.cells[at + SQUARES];
    sum.before += this.cells[at + BEFORE];
    sum.after += this.cells[at + AFTER];
    return sum;
  }

  /**
   * The amounts of whole subtrees, for a tree in which parents come before their children.
   * @param {Int32Array} parents
   */
  summedUp(parents) {
    const totals = new Amounts(parents.length);
    const { cells } = totals;
    cells.set(this.cells);
    for (let index = parents.length - 1; index > 0; index--) {
      const from = index * ROW_LENGTH;
      const to = parents[index] * ROW_LENGTH;
      for (let member = 0; member < ROW_LENGTH; member++)
        cells[to + member] += cells[from + member];
    }
    return totals;
  }
}
