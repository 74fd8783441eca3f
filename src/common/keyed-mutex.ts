/** Runs tasks that share a key one after another, in the order they were given. */
export class KeyedMutex {
  readonly #tails = new Map<string | number, Promise<unknown>>();

  run<Result>(key: string | number, task: () => Promise<Result>): Promise<Result> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(task);
    const forget = (): void => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    };
    const tail = result.then(forget, forget);
    this.#tails.set(key, tail);
    return result;
  }

  /** Holds the key until what it returns is disposed of. */
  acquire(key: string | number): Promise<Disposable> {
    const acquired = Promise.withResolvers<Disposable>();
    void this.run(key, () => new Promise<void>((release) => acquired.resolve({ [Symbol.dispose]: release })));
    return acquired.promise;
  }

  async idle(): Promise<void> {
    while (this.#tails.size > 0) await Promise.all(this.#tails.values());
  }
}
