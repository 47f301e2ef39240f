// Long lists that show their first items, and say what they leave out.

const MORE_AT_A_TIME = 50;

class Paging {
  /** How many items each list has been asked for, by its name. @type {Map<string, number>} */
  #counts = new Map();

  /** @param {() => void} render Makes the lists anew. */
  constructor(render) {
    this.render = render;
  }

  forget() {
    this.#counts.clear();
  }

  /**
   * @template Item
   * @param {string} name
   * @param {Item[]} items
   * @param {number} first How many to show until more are asked for.
   */
  split(name, items, first) {
    const count = this.#counts.get(name) ?? first;
    return { shown: items.slice(0, count), rest: items.slice(count) };
  }

  /**
   * @param {string} name
   * @param {number} shown
   * @param {string} key That of the control which is to take over its focus.
   * @param {string} words
   */
  moreButton(name, shown, key, words) {
    const showMore = () => {
      this.#counts.set(name, shown + Math.max(shown, MORE_AT_A_TIME));
      keepingFocus(this.render);
    };
    return Object.assign(button(key, showMore, words), { className: "link faint" });
  }
}
