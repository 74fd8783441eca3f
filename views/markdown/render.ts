// Markdown to HTML that is safe to put in a page: parsed, sanitised, and then decorated.

import { createContext, Script } from "node:vm";
import type { Root } from "hast";
import { toHtml } from "hast-util-to-html";
import { type Decorations, decorate } from "./decorate.ts";
import { createParser } from "./parser.ts";
import { sanitise, TooComplex } from "./sanitise.ts";
import { textOf } from "./tree.ts";

export type RenderOptions = Decorations & {
  /** People write comments as they do messages, and expect their line breaks to stay. */
  keepsBreaks: boolean;
  milliseconds: number;
};

const PARSERS = { document: createParser({ breaks: false }), message: createParser({ breaks: true }) };

// Only a script's timeout can interrupt code on this thread, which is the server's only one.
const CALL_WORK = new Script("work()");
const WORKPLACE = createContext({});

/** Undefined if the text is too complex, or takes longer than `milliseconds` to read. */
export function renderMarkdown(markdown: string, options: RenderOptions): string | undefined {
  const parser = options.keepsBreaks ? PARSERS.message : PARSERS.document;
  // It goes into the ids of footnotes, of which each comment on a page has its own.
  const docId = Bun.hash(markdown).toString(36);
  const tree = readWithin(options.milliseconds, () => sanitise(parser.render(markdown, { docId })));
  if (!tree) return undefined;
  decorate(tree, options);
  // The only raw nodes are the painter's, which has escaped its text.
  return toHtml(tree, { allowDangerousHtml: true });
}

/** Its words alone, without marks or tags. Undefined in the same cases. */
export function markdownText(markdown: string, milliseconds: number): string | undefined {
  const tree = readWithin(milliseconds, () => sanitise(PARSERS.document.render(markdown, {})));
  return tree && textOf(tree).trim();
}

function readWithin(milliseconds: number, read: () => Root): Root | undefined {
  if (milliseconds < 1) return undefined;
  WORKPLACE.work = read;
  try {
    return CALL_WORK.runInContext(WORKPLACE, { timeout: Math.floor(milliseconds) });
  } catch (error) {
    const isLate = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    // A RangeError is a string or a stack that has grown past what the engine allows.
    if (isLate || error instanceof TooComplex || error instanceof RangeError) return undefined;
    throw error;
  } finally {
    WORKPLACE.work = undefined;
  }
}
