import { pause } from "../common/time.ts";

/** What something in this process can wait for. A signal carries nothing: the waiter reads the database. */
export type Topic =
  | "work"
  | "fleet"
  // Anything that the fleet's pages show. It is apart from "fleet", which wakes every runner that is waiting.
  | "runners"
  | "deliveries"
  | "stopping"
  | `repository:${number}`
  // The discussion and head of one issue or pull request, without the runs and pushes around it.
  | `issue:${number}`
  | `run:${number}`
  | `job:${number}`
  | `log:${number}`
  | `shell:${string}`
  | `runner:${number}`;

export class Signals {
  readonly #listeners = new Map<Topic, Set<() => void>>();

  send(topic: Topic): void {
    for (const listener of [...(this.#listeners.get(topic) ?? [])]) listener();
  }

  /** Returns the function that stops listening. */
  listen(topic: Topic, listener: () => void): () => void {
    const listeners = this.#listeners.get(topic) ?? new Set();
    this.#listeners.set(topic, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(topic);
    };
  }

  /** Resolves at the next signal on any of the topics, after the delay, or when the caller leaves. */
  async next(topics: Topic[], milliseconds: number, leaving?: AbortSignal): Promise<void> {
    const heard = new AbortController();
    const stops = topics.map((topic) => this.listen(topic, () => heard.abort()));
    await pause(milliseconds, leaving ? AbortSignal.any([heard.signal, leaving]) : heard.signal);
    for (const stop of stops) stop();
  }
}
