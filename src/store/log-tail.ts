/** The first and last line that a step has printed, counting from 1. */
export type Span = { step: number; first: number; last: number };

/** Of the whole log, up to and including some chunk. */
export type LogTotals = {
  chunks: number;
  lines: number;
  /** The bytes of text. */
  printed: number;
  spans: Span[];
  /** The sealed start of lines that have not ended yet. */
  held?: string;
  /** It has reached its ceiling, and takes nothing more. */
  isFull?: true;
};

/** What has to be known of a log to add to it. `end` is the offset after its last whole chunk. */
export type LogTail = LogTotals & { end: number };
