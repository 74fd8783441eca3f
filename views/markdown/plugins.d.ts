// These two ship no types, and the ones on npm are for an older markdown-it.
declare module "markdown-it-footnote" {
  export default function footnote(parser: import("markdown-it").MarkdownIt): void;
}

declare module "markdown-it-emoji/lib/data/full.mjs" {
  const emojiByName: Record<string, string>;
  export default emojiByName;
}
