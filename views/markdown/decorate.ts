// What is added to a sanitised tree. It comes after the sanitiser, so an author cannot write it by hand.

import GithubSlugger from "github-slugger";
import type { Element, ElementContent, Root } from "hast";
import EMOJI from "markdown-it-emoji/lib/data/full.mjs";
import type { Painter } from "../diff/syntax.ts";
import { type AddressRules, lowerIds, placeImage, placeLink, placeSources } from "./addresses.ts";
import { type Reference, splitAtReferences } from "./references.ts";
import { ID_PREFIX } from "./sanitise.ts";
import { element, firstElement, text, textOf } from "./tree.ts";

export type Decorations = AddressRules & {
  paint: Painter;
  hasAnchors: boolean;
  /** The repository in which `#12` and the like become links. */
  repositoryPath?: string;
};

const ALERT = /^\[!(note|tip|important|warning|caution)\][ \t]*(?:\n|$)/i;

/** Names that fences use, and the ending by which the painter knows the language. */
const FENCE_ALIASES = new Map([
  ["shell", "bash"],
  ["sh-session", "console"],
  ["shell-session", "console"],
]);

export function decorate(root: Root, decorations: Decorations): void {
  const { repositoryPath, hasAnchors, paint } = decorations;
  const slugger = new GithubSlugger();

  function visit(
    node: ElementContent,
    inside: { link?: boolean; code?: boolean; address?: boolean },
  ): ElementContent[] {
    if (node.type === "text" && !inside.code) {
      const words = inside.address ? node.value : withEmoji(node.value);
      return repositoryPath && !inside.link ? splitAtReferences(words, repositoryPath).map(toNode) : [text(words)];
    }
    if (node.type !== "element") return [node];
    const { tagName } = node;
    lowerIds(node);
    if (tagName === "img") return [placeImage(node, decorations, inside.link ?? false)];
    if (tagName === "a") placeLink(node, decorations);
    if (tagName === "source") placeSources(node, decorations);
    if (tagName === "input") node.properties.ariaLabel = node.properties.checked ? "Done" : "To do";
    if (tagName === "blockquote") makeAlert(node);

    const within = {
      link: inside.link || tagName === "a",
      code: inside.code || ["code", "pre"].includes(tagName),
      address: tagName === "a" && /^(\w+:\/\/|www\.)/.test(textOf(node)),
    };
    node.children = node.children.flatMap((child) => visit(child, within));
    if (tagName === "pre") colour(node, paint);
    // They scroll sideways, which a keyboard can do only to what has the focus.
    if (tagName === "pre" || tagName === "table") node.properties.tabIndex = 0;
    if (hasAnchors && !inside.link && /^h[1-6]$/.test(tagName)) addAnchor(node, slugger);
    return [node];
  }

  root.children = root.children.flatMap((child) => (child.type === "doctype" ? [] : visit(child, {})));
}

/** Done here and not by the parser, so that codes inside HTML work too. */
function withEmoji(words: string): string {
  return words.replace(
    /:([\w+-]{1,60}):/g,
    (code, name: string) => (Object.hasOwn(EMOJI, name) && EMOJI[name]) || code,
  );
}

function toNode(part: string | Reference): ElementContent {
  if (typeof part === "string") return text(part);
  return element("a", { href: part.href, className: part.className?.split(" ") }, text(part.text));
}

function addAnchor(heading: Element, slugger: GithubSlugger): void {
  const words = textOf(heading).trim();
  const id = ID_PREFIX + slugger.slug(words);
  heading.children.push(element("a", { id, className: ["anchor"], href: `#${id}`, ariaLabel: `Link to ${words}` }));
}

/** A quotation whose first line is only `[!NOTE]`, or another of the five. */
function makeAlert(quotation: Element): void {
  const paragraph = firstElement(quotation);
  const [first, second] = paragraph?.tagName === "p" ? paragraph.children : [];
  const [marker, written] = (first?.type === "text" && ALERT.exec(first.value)) || [];
  if (!paragraph || !first || !marker || !written) return;
  const endsInBreak = second?.type === "element" && second.tagName === "br";
  if (!marker.endsWith("\n") && second && !endsInBreak) return;

  const kind = written.toLowerCase();
  const rest = textOf(first).slice(marker.length);
  paragraph.children.splice(0, endsInBreak && !rest ? 2 : 1, text(rest));
  quotation.tagName = "div";
  quotation.properties = { className: ["alert", `alert-${kind}`] };
  quotation.children.unshift(element("p", { className: ["alert-title"] }, text(kind)));
}

function colour(block: Element, paint: Painter): void {
  const code = firstElement(block);
  if (code?.tagName !== "code") return;
  // `core.summary` names the language on the block.
  const [name = block.properties.lang] = [code.properties.className ?? []].flat();
  if (!name) return;
  // Some write options after the language, as in `rust,no_run` or `js{1,3}`.
  const [, language = ""] = /^(?:language-)?([\w+#-]*)/.exec(String(name).toLowerCase()) ?? [];
  const lines = paint(FENCE_ALIASES.get(language) ?? language, textOf(code).split("\n"));
  // hast has no type for HTML that is already written, though its serialiser takes it.
  code.children = [{ type: "raw", value: lines.join("\n") } as never];
}
