import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  parseDocument,
  type YAMLError,
} from "yaml";
import type { Json } from "../common/json.ts";
import { KIB } from "../common/sizes.ts";
import { count, quote } from "../common/words.ts";
import type { Fault, Path, Problem } from "./problem.ts";

export const LARGEST_FILE_BYTES = 512 * KIB;
const MOST_MARKS = 60_000;
const MOST_VALUES = 100_000;
const MOST_EXPANDED_CHARACTERS = 10_000_000;
const DEEPEST_NESTING = 50;
const LONGEST_EXCERPT = 240;
const TOO_DEEP = `the file nests more than ${DEEPEST_NESTING} levels deep`;

const YAML_FIXES: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put quotes around a value that contains ": ".',
  MULTIPLE_DOCS: 'Remove the "---" and put each workflow in a file of its own.',
  TAG_RESOLVE_FAILED: 'Put quotes around a value that starts with "!", or write it inside ${{ }}.',
};

// Text that is copied from a web page often has these, and nothing shows them.
const MISPLACED_NO_BREAK_SPACE = /^[ -]*([\w-]+:)?\u00a0/;
const RETYPE_THE_SPACE = "This line has a no-break space (U+00A0) where YAML needs a plain one. Type it again.";

class TooLarge extends Error {}

/** A YAML file as plain data, which can still say where each value came from. */
export class YamlDocument {
  /** Undefined when the text is not usable YAML; `problems` then says why. */
  readonly value: Json | undefined;
  readonly problems: Problem[] = [];

  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #anchors = new Map<string, Node>();
  readonly #aliased = new Map<Node, Node>();
  readonly #root: unknown;
  #values = 0;
  #characters = 0;

  constructor(text: string) {
    this.#text = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    const unreadable = whyUnreadable(text);
    if (unreadable) {
      this.problems.push({ rule: "file", line: 1, column: 1, length: 1, excerpt: "", ...unreadable });
      return;
    }

    const document = parseDocument(this.#text, { lineCounter: this.#lines, uniqueKeys: false, prettyErrors: false });
    const unknownTags = document.warnings.filter((warning) => warning.code === "TAG_RESOLVE_FAILED");
    for (const { code, message, pos } of [...document.errors, ...unknownTags].slice(0, 20)) {
      const fix = YAML_FIXES[code] ?? "Check the indentation and quotes on this line and the one before it.";
      const complaint = code === "RESOURCE_EXHAUSTION" ? TOO_DEEP : message;
      this.problems.push(this.#problemAt(pos[0], pos[1], { rule: "yaml", message: complaint, fix }));
    }
    if (this.problems.length > 0) return;

    this.#root = document.contents;
    try {
      this.value = this.#convert(document.contents, 0);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      const fix = "Use fewer aliases and less nesting, or split the file.";
      this.problems.push(this.#problemAt(0, 1, { rule: "limit", message: error.message, fix }));
    }
  }

  locate(fault: Fault): Problem {
    const [start = 0, end = 1] = this.#nodeAt(fault.path, fault.atKey ?? false)?.range ?? [];
    const inner = fault.atText ? this.#text.slice(start, end).indexOf(fault.atText) : -1;
    if (inner < 0) return this.#problemAt(start, end, fault);
    return this.#problemAt(start + inner, start + inner + (fault.atText?.length ?? 1), fault);
  }

  #problemAt(start: number, end: number, { rule, message, fix }: Pick<Problem, "rule" | "message" | "fix">): Problem {
    const { line, col: column } = this.#lines.linePos(start);
    const lineStart = start - column + 1;
    const excerpt = this.#text.slice(lineStart, lineStart + LONGEST_EXCERPT).split("\n", 1)[0] ?? "";
    const place = { line: Math.max(line, 1), column: Math.max(column, 1), length: end - start, excerpt };
    return { rule, ...place, message, fix: MISPLACED_NO_BREAK_SPACE.test(excerpt) ? RETYPE_THE_SPACE : fix };
  }

  /** The node at the path, or the key of the deepest part of the path that exists. */
  #nodeAt(path: Path, atKey: boolean): Node | undefined {
    let node = this.#root;
    let key: unknown;
    for (const part of path) {
      const parent = isAlias(node) ? this.#aliased.get(node) : node;
      const pair = isMap(parent) ? parent.items.find((item) => keyText(item.key) === part) : undefined;
      const item = isSeq(parent) && typeof part === "number" ? parent.items[part] : undefined;
      if (!pair && !item) return [key, node].find(isNode);
      key = pair?.key;
      node = pair ? pair.value : item;
    }
    const isBlank = isScalar(node) && node.value === null;
    return (atKey || isBlank || !isScalar(node) ? [key, node] : [node]).find(isNode);
  }

  #convert(node: unknown, depth: number, throughAlias = false): Json {
    if (!isNode(node)) return null;
    this.#spend(node, depth);
    if (node.anchor && !throughAlias) this.#anchors.set(node.anchor, node);

    if (isAlias(node)) {
      const target = this.#aliased.get(node) ?? this.#anchors.get(node.source);
      if (target) this.#aliased.set(node, target);
      else {
        const fix = `Set &${node.source} earlier in the file, or put quotes around a value that starts with "*".`;
        this.#complain(node, "yaml", `no anchor is named ${quote(node.source)}`, fix);
      }
      return this.#convert(target, depth + 1, true);
    }
    if (isSeq(node)) return node.items.map((item) => this.#convert(item, depth + 1, throughAlias));
    if (isScalar(node)) return node.value as Json;

    const entries = new Map<string, Json>();
    for (const { key, value } of node.items) {
      const name = keyText(key);
      if (entries.has(name) && isNode(key) && !throughAlias) {
        this.#complain(key, "duplicate-key", `${quote(name)} is defined twice`, "Rename or remove one of the two.");
      }
      entries.set(name, this.#convert(value, depth + 1, throughAlias));
    }
    return Object.fromEntries(entries);
  }

  #spend(node: Node, depth: number): void {
    this.#values += 1;
    if (isScalar(node)) this.#characters += String(node.value).length;
    if (depth > DEEPEST_NESTING) throw new TooLarge(TOO_DEEP);
    if (this.#values > MOST_VALUES) throw new TooLarge(`the file expands to over ${count(MOST_VALUES, "value")}`);
    if (this.#characters > MOST_EXPANDED_CHARACTERS) {
      throw new TooLarge(`the file expands to over ${count(MOST_EXPANDED_CHARACTERS, "character")}`);
    }
  }

  #complain(node: Node, rule: string, message: string, fix: string): void {
    const [start = 0, end = 1] = node.range ?? [];
    this.problems.push(this.#problemAt(start, end, { rule, message, fix }));
  }
}

function keyText(key: unknown): string {
  return isScalar(key) ? String(key.source ?? key.value) : String(key);
}

function whyUnreadable(text: string): Pick<Problem, "message" | "fix"> | undefined {
  if (Buffer.byteLength(text) > LARGEST_FILE_BYTES) {
    return { message: `the file is larger than ${LARGEST_FILE_BYTES / KIB} KiB`, fix: "Split it into several files." };
  }
  if (text.includes("\0")) return { message: "the file is UTF-16 or binary", fix: "Save it as UTF-8." };
  if (hasTooManyMarks(text)) {
    const message = `the file has over ${count(MOST_MARKS, "key, value or mark", "keys, values and marks")} of YAML`;
    return { message, fix: "Split it into several files." };
  }
  return undefined;
}

/** Parsing costs by the mark, and a dense file has one in each byte. Finding them costs far less. */
function hasTooManyMarks(text: string): boolean {
  if (text.length <= MOST_MARKS) return false;
  // The lexer also yields blanks, comments, and control characters of its own.
  const marks = Iterator.from(new Lexer().lex(text)).filter((token) => /^[^\s#\p{Cc}]/u.test(token));
  return !marks.drop(MOST_MARKS).next().done;
}
