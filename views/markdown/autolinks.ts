// Bare addresses become links by GitHub's rules, which end one sooner than markdown-it's own do.
import type { MarkdownIt } from "markdown-it";

const AFTER_SCHEME = /^\/\/[\p{L}\p{N}[][^\s<]*/u;
const AFTER_WWW = /^[\p{L}\p{N}_-]+\.[\p{L}\p{N}][^\s<]*/u;
const TRAILING = /(?:[?!.,:*_~'"]|(?:&[A-Za-z\d]+)?;)$/;
const LONGEST_AUTOLINK = 4000;

export function autolinks({ linkify }: MarkdownIt): void {
  const matching = (pattern: RegExp) => (text: string, position: number) =>
    withoutEnding(pattern.exec(text.slice(position, position + LONGEST_AUTOLINK))?.[0] ?? "").length;
  linkify.add("//", null).add("ftp:", null);
  for (const scheme of ["http:", "https:"]) linkify.add(scheme, { validate: matching(AFTER_SCHEME) });
  linkify.add("www.", {
    validate: matching(AFTER_WWW),
    normalize: (match) => {
      match.url = `http://${match.url}`;
    },
  });
}

/** Punctuation at the end belongs to the sentence, and so does a bracket that the address did not open. */
function withoutEnding(address: string): string {
  const isUnopened = address.endsWith(")") && address.split(")").length > address.split("(").length;
  const shorter = isUnopened ? address.slice(0, -1) : address.replace(TRAILING, "");
  return shorter === address ? address : withoutEnding(shorter);
}
