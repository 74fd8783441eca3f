// markdown-it, set up to read GitHub's dialect. What it writes is not yet safe to show.

import markdownIt, { type MarkdownIt, type StateCore } from "markdown-it";
import footnote from "markdown-it-footnote";
import { autolinks } from "./autolinks.ts";
import { strikethrough } from "./strikethrough.ts";

/** These change how the HTML after them is read, so GitHub shows them as text. */
const FILTERED_TAG = /<(?=\/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>])/gi;
const TASK = /^\[([ xX])\](?=\s)/;

export function createParser(options: { breaks: boolean }): MarkdownIt {
  const parser = markdownIt({ ...options, html: true, linkify: true })
    .use(autolinks)
    .use(strikethrough)
    .use(footnote)
    .disable("footnote_inline");
  // The sanitiser decides which addresses stay, in Markdown and HTML alike.
  parser.validateLink = () => true;
  parser.core.ruler.before("inline", "tasks", markTasks);
  parser.core.ruler.push("alignment", alignCells);

  const { rules } = parser.renderer;
  rules.html_block = (tokens, index) => tokens[index]?.content.replace(FILTERED_TAG, "&lt;") ?? "";
  rules.html_inline = rules.html_block;
  rules.footnote_caption = (tokens, index) => `[${Number(tokens[index]?.meta?.id) + 1}]`;
  return parser;
}

function markTasks({ tokens }: StateCore): void {
  for (const [index, token] of tokens.entries()) {
    if (tokens[index - 1]?.type !== "paragraph_open" || tokens[index - 2]?.type !== "list_item_open") continue;
    token.content = token.content.replace(TASK, (_, mark) => (mark === " " ? "<input>" : "<input checked>"));
  }
}

/** markdown-it aligns with a `style`, which neither the sanitiser nor the pages' policy allows. */
function alignCells({ tokens }: StateCore): void {
  for (const token of tokens) {
    const [, side] = String(token.attrGet("style") ?? "").split(":");
    if (side) token.attrs = [["align", side]];
  }
}
