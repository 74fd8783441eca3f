/** Choices that follow from a seed alone. */
export class Dice {
  #throws = 0;

  constructor(seed) {
    this.seed = seed;
  }

  below(limit) {
    return Bun.hash.xxHash32(`${this.seed}/${this.#throws++}`) % limit;
  }

  chance(percent) {
    return this.below(100) < percent;
  }

  pick(choices) {
    return choices[this.below(choices.length || 1)];
  }

  /** One of the choices that often, and otherwise nothing. */
  maybe(percent, ...choices) {
    return this.chance(percent) ? this.pick(choices) : undefined;
  }
}
