/** Remembers the most recently used results of an expensive, repeatable computation. */
export class LruCache<Key, Value> {
  readonly #values = new Map<Key, Value>();
  #weight = 0;

  /** `capacity` is a number of values, or with `weigh` the most that their weights may add up to. */
  constructor(
    private readonly capacity: number,
    private readonly weigh: (value: Value) => number = () => 1,
  ) {}

  find(key: Key): Value | undefined {
    return this.#values.get(key);
  }

  get(key: Key, compute: () => Value): Value {
    return this.set(key, this.#values.get(key) ?? compute());
  }

  /** Callers that arrive together each compute it. */
  async load(key: Key, compute: () => Promise<Value>): Promise<Value> {
    return this.set(key, this.#values.get(key) ?? (await compute()));
  }

  forget(key: Key): void {
    const value = this.#values.get(key);
    if (this.#values.delete(key)) this.#weight -= this.weigh(value as Value);
  }

  set(key: Key, value: Value): Value {
    this.forget(key);
    this.#values.set(key, value);
    this.#weight += this.weigh(value);
    while (this.#weight > this.capacity) this.forget(this.#values.keys().next().value as Key);
    return value;
  }
}
