// Everybody who has the same live page open, and to whom it looks the same. It is drawn once for all of them.

import { latestAuditId } from "../../../accounts/audit.ts";
import { deltaBetween } from "../../../common/html-delta.ts";
import type { LiveUpdate } from "../../../common/live-update.ts";
import { logFault } from "../../../common/log.ts";
import { Refusal } from "../../../common/refusal.ts";
import { pause, SECOND } from "../../../common/time.ts";
import type { App } from "../../../store/app.ts";
import type { Topic } from "../../../store/signals.ts";
import type { LogFeed } from "../page.ts";
import { EncodedEvent, type EventStream } from "./event-stream.ts";

const SHORTEST_REST = 350;
// A page that is slow to draw is drawn less often, so that no room takes more than a part of the server's thread.
const REST_PER_WORK = 5;
const LONGEST_REST = 5 * SECOND;
// A wait's reason can change with no signal, as when a runner connects. This also keeps proxies from hanging up.
const LONGEST_SILENCE = 15 * SECOND;
// Whatever takes access away is audited, and is noticed at once. A session that ends is noticed after this long.
const ADMITTED_FOR = 5 * SECOND;

export type Viewer<Context> = {
  stream: EventStream;
  /** The viewer as they are now, or nothing if they no longer belong in this room. */
  admit: () => Context | undefined;
  /** Of the drawing that they had when they connected. */
  version: string | null;
};

/** `isLive` is false for a page that will not change again. */
export type Drawing = { html: string; isLive: boolean };

export type Subject<Context> = {
  topics: Topic[];
  draw: (context: Context) => Promise<Drawing>;
  feed?: LogFeed<Context>;
};

export class LiveRoom<Context> {
  readonly #viewers = new Set<Viewer<Context>>();
  /** Those who wait for their first drawing, which must be no older than the page that they were served. */
  readonly #newcomers = new Set<Viewer<Context>>();
  readonly #closed = new AbortController();
  #html = "";
  #admitted = { at: 0, auditId: 0 };
  #isPageDue = false;
  #isUpdateDue = false;
  #isUpdating = false;

  constructor(
    private readonly app: App,
    private readonly subject: Subject<Context>,
    onClosed: () => void,
  ) {
    const { topics, feed } = subject;
    const stops = topics.map((topic) => app.signals.listen(topic, () => this.#wake(true)));
    if (feed) stops.push(app.signals.listen(feed.topic, () => this.#wake(false)));
    const timer = setInterval(() => this.#wake(true), LONGEST_SILENCE);
    this.#closed.signal.addEventListener("abort", () => {
      for (const stop of stops) stop();
      clearInterval(timer);
      onClosed();
    });
  }

  join(viewer: Viewer<Context>): void {
    this.#viewers.add(viewer);
    this.#newcomers.add(viewer);
    this.#wake(true);
  }

  leave(viewer: Viewer<Context>): void {
    viewer.stream.close();
    this.#viewers.delete(viewer);
    this.#newcomers.delete(viewer);
    if (this.#viewers.size === 0) this.#closed.abort();
  }

  #wake(isForPage: boolean): void {
    this.#isPageDue ||= isForPage;
    this.#isUpdateDue = true;
    if (!this.#isUpdating) void this.#updateWhileDue();
  }

  async #updateWhileDue(): Promise<void> {
    this.#isUpdating = true;
    // Whoever sent the signal finishes first.
    await pause(0, this.#closed.signal);
    while (this.#isUpdateDue && !this.#closed.signal.aborted) {
      this.#isUpdateDue = false;
      const startedAt = performance.now();
      await this.#update().catch((error) => this.#fail(error));
      const rest = Math.min((performance.now() - startedAt) * REST_PER_WORK, LONGEST_REST);
      await pause(Math.max(rest, SHORTEST_REST), this.#closed.signal);
    }
    this.#isUpdating = false;
  }

  async #update(): Promise<void> {
    const context = this.#anyContext();
    if (!context) return;
    const arrived = new Set(this.#newcomers);
    const isPageDue = this.#isPageDue;
    this.#isPageDue = false;
    const drawing = isPageDue ? await this.subject.draw(context) : undefined;
    // After the page, so that every line which it counts has been sent.
    const lines = await this.subject.feed?.next(context);
    this.#readmit();
    if (drawing) this.#sendPage(drawing, lines, arrived);
    else if (lines) this.#send(this.#viewers, { lines });
  }

  #sendPage({ html, isLive }: Drawing, lines: string | undefined, arrived: Set<Viewer<Context>>): void {
    const version = Bun.hash(html).toString(36);
    const settled = this.#viewers.difference(this.#newcomers);
    const page = settled.size > 0 && html !== this.#html ? deltaBetween(this.#html, html) : undefined;
    const behind = new Set([...arrived].filter((viewer) => viewer.version !== version));
    this.#html = html;
    this.#send(settled, { page, version, lines });
    this.#send(behind, { page: [html], version, lines });
    this.#send(arrived.difference(behind), { lines });
    for (const viewer of arrived) this.#newcomers.delete(viewer);
    if (!isLive) for (const viewer of settled.union(arrived)) this.leave(viewer);
  }

  #send(viewers: Set<Viewer<Context>>, update: LiveUpdate): void {
    if (viewers.size === 0) return;
    const event = new EncodedEvent(update);
    for (const viewer of viewers) if (!viewer.stream.send(event)) this.leave(viewer);
  }

  #anyContext(): Context | undefined {
    for (const viewer of this.#viewers) {
      const context = viewer.admit();
      if (context) return context;
      this.leave(viewer);
    }
    return undefined;
  }

  #readmit(): void {
    if (this.#viewers.size === 0) return;
    const now = { at: this.app.now(), auditId: latestAuditId(this.app.db) };
    if (now.auditId === this.#admitted.auditId && Math.abs(now.at - this.#admitted.at) < ADMITTED_FOR) return;
    this.#admitted = now;
    for (const viewer of this.#viewers) if (!viewer.admit()) this.leave(viewer);
  }

  /** Each viewer reconnects, and gets the refusal if it still stands. */
  #fail(error: unknown): void {
    if (!(error instanceof Refusal) && this.#viewers.size > 0) logFault("drawing a live page", error);
    for (const viewer of this.#viewers) this.leave(viewer);
  }
}
