// GitHub strikes out what is between one tilde or two. markdown-it knows only pairs.
import type { MarkdownIt, StateInline } from "markdown-it";

/** Only has to differ from the characters by which markdown-it pairs its own delimiters. */
const SINGLE_TILDE = -1;

export function strikethrough({ inline, renderer }: MarkdownIt): void {
  inline.ruler.before("strikethrough", "other_tildes", readOtherTildes);
  inline.ruler2.after("strikethrough", "single_tildes", strikeSingleTildes);
  renderer.rules.s_open = () => "<del>";
  renderer.rules.s_close = () => "</del>";
}

function readOtherTildes(state: StateInline, isLookingAhead: boolean): boolean {
  if (isLookingAhead || state.src[state.pos] !== "~") return false;
  const { length, can_open: open, can_close: close } = state.scanDelims(state.pos, true);
  if (length === 2) return false;
  state.push("text", "", 0).content = "~".repeat(length);
  const token = state.tokens.length - 1;
  if (length === 1) state.delimiters.push({ marker: SINGLE_TILDE, length: 0, token, end: -1, open, close });
  state.pos += length;
  return true;
}

function strikeSingleTildes({ tokens, delimiters, tokens_meta: nested }: StateInline): void {
  for (const list of [delimiters, ...nested.map((meta) => meta?.delimiters ?? [])]) {
    for (const { marker, token, end } of list) {
      const opening = tokens[token];
      const closing = tokens[list[end]?.token ?? -1];
      if (marker !== SINGLE_TILDE || !opening || !closing) continue;
      Object.assign(opening, { type: "s_open", nesting: 1, content: "" });
      Object.assign(closing, { type: "s_close", nesting: -1, content: "" });
    }
  }
}
