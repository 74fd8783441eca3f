// From untrusted HTML to a tree that holds only what GitHub allows.
import type { Root } from "hast";
import { fromParse5 } from "hast-util-from-parse5";
import { defaultSchema, type Schema, sanitize } from "hast-util-sanitize";
import { defaultTreeAdapter, html as markup, parseFragment } from "parse5";

/** Every id and name that an author gives begins with this, so none can be one of the page's own. */
export const ID_PREFIX = "user-content-";

// A little text can ask for a great deal of page: a long address that is used again and again, or a tag left open.
const MOST_CHARACTERS = 8_000_000;
const MOST_ELEMENTS = 100_000;
const DEEPEST_NESTING = 200;

/** These would take keys and focus from the page's own controls. */
const DROPPED_ATTRIBUTES = ["accessKey", "tabIndex"];

const SCHEMA: Schema = {
  ...defaultSchema,
  clobberPrefix: ID_PREFIX,
  // An item outside its list would end an item of the page's that the text stands in.
  ancestors: { ...defaultSchema.ancestors, li: ["ul", "ol"], dd: ["dl"], dt: ["dl"] },
  attributes: {
    ...defaultSchema.attributes,
    "*": defaultSchema.attributes?.["*"]?.filter((name) => !DROPPED_ATTRIBUTES.includes(String(name))) ?? [],
  },
  tagNames: [...(defaultSchema.tagNames ?? []), "abbr", "caption", "cite", "figcaption", "figure", "mark", "small"],
};

export class TooComplex extends Error {}

export function sanitise(html: string): Root {
  let characters = html.length;
  let elements = 0;
  let depth = 0;
  const requireRoom = (): void => {
    if (characters > MOST_CHARACTERS || elements > MOST_ELEMENTS || depth > DEEPEST_NESTING) throw new TooComplex();
  };
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    createElement(tagName, namespace, attributes) {
      for (const attribute of attributes) {
        characters += attribute.name.length + attribute.value.length;
        // The allowlist knows schemes only in lower case.
        if (["href", "src"].includes(attribute.name))
          attribute.value = attribute.value.replace(/^https?:/i, (scheme) => scheme.toLowerCase());
      }
      elements += 1;
      requireRoom();
      return defaultTreeAdapter.createElement(tagName, namespace, attributes);
    },
    onItemPush: () => void depth++,
    onItemPop: () => void depth--,
  };
  requireRoom();
  // Read as the inside of a block, as the browser will read it.
  const block = defaultTreeAdapter.createElement("div", markup.NS.HTML, []);
  return sanitize(fromParse5(parseFragment(block, html, { treeAdapter })), SCHEMA) as Root;
}
