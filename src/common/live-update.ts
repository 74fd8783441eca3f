import type { Delta } from "./html-delta.ts";

/** One event of a live page's stream. With nothing in it, it only shows that the connection holds. */
export type LiveUpdate = {
  /** The page's title and `<main>`: whole for a viewer who has just joined, and from then on what changed. */
  page?: Delta;
  /** Names the drawing that `page` leads to. A viewer who reconnects sends it as `Last-Event-ID`. */
  version?: string;
  /** A log's new lines, as blocks of HTML. */
  lines?: string;
};
