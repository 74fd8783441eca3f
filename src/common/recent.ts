/** Remembers the most recently used results of an expensive, repeatable computation. */
export class Recent<Key, Value> {
  readonly #values = new Map<Key, Value>();

  constructor(private readonly capacity: number) {}

  find(key: Key): Value | undefined {
    return this.#values.get(key);
  }

  get(key: Key, compute: () => Value): Value {
    return this.set(key, this.#values.get(key) ?? compute());
  }

  forget(key: Key): void {
    this.#values.delete(key);
  }

  set(key: Key, value: Value): Value {
    this.#values.delete(key);
    this.#values.set(key, value);
    if (this.#values.size > this.capacity) this.#values.delete(this.#values.keys().next().value as Key);
    return value;
  }
}
