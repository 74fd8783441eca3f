// Problem matchers: regular expressions, added by a step, that turn a tool's ordinary output into annotations.
import * as v from "valibot";
import { SECOND } from "../../src/common/time.ts";
import { validate } from "../../src/common/validate.ts";
import { matchWithTimeout } from "./regex-timeout.ts";

const LONGEST_TRIAL = 1.5 * SECOND;
// Published matchers take time by the square of a line, and a minified file is one line.
const LONGEST_LINE = 10_000;

const FIELDS = ["file", "fromPath", "line", "column", "endLine", "endColumn", "severity", "code", "message"] as const;
type Field = (typeof FIELDS)[number];

export type Match = Partial<Record<Field, string>>;

const Group = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));
const Pattern = v.object({
  regexp: v.pipe(v.string(), v.transform(toRegExp)),
  loop: v.optional(v.boolean(), false),
  ...(Object.fromEntries(FIELDS.map((field) => [field, Group])) as Record<Field, typeof Group>),
});
const Definition = v.object({
  owner: v.pipe(v.string(), v.nonEmpty()),
  severity: v.optional(v.string()),
  fromPath: v.optional(v.string()),
  pattern: v.pipe(
    v.array(Pattern),
    v.someItem(({ message }) => message !== undefined, 'must have a "message" group'),
    v.check(
      (all) => all.every(({ loop }, index) => !loop || (index > 0 && index === all.length - 1)),
      "only the last of several may loop",
    ),
  ),
});
export type MatcherDefinition = v.InferOutput<typeof Definition>;

/** .NET, in which published matchers were written, takes a leading `(?i)`. */
function toRegExp(source: string): RegExp {
  return source.startsWith("(?i)") ? new RegExp(source.slice(4), "i") : new RegExp(source);
}

export function parseMatchers(json: unknown): MatcherDefinition[] {
  return validate(v.object({ problemMatcher: v.array(Definition) }), json).problemMatcher;
}

/** `expect` is told the lines that `read` is about to be given. */
export type MatchReader = { expect: (lines: string[]) => void; read: (line: string) => Match | undefined };

/** The matchers of one job, newest first. */
export class Matchers {
  #definitions: MatcherDefinition[] = [];
  #isOff = false;

  get isEmpty(): boolean {
    return this.#definitions.length === 0;
  }

  copy(): Matchers {
    const copy = new Matchers();
    copy.#definitions = this.#definitions;
    copy.#isOff = this.#isOff;
    return copy;
  }

  add(definitions: MatcherDefinition[]): void {
    if (this.#isOff) return;
    for (const { owner } of definitions) this.remove(owner);
    this.#definitions = [...definitions, ...this.#definitions];
  }

  remove(owner: string): void {
    this.#definitions = this.#definitions.filter((other) => other.owner.toLowerCase() !== owner.toLowerCase());
  }

  /** For one process's output. It remembers how far each matcher has got. */
  reader(warn: (message: string) => void): MatchReader {
    const progress = new Map<MatcherDefinition, (Match | undefined)[]>();
    let coming: string[] = [];
    let tried: MatcherDefinition[] | undefined;
    let mayMatch = true;
    return {
      expect(lines) {
        coming = lines;
        tried = undefined;
      },
      read: (line) => {
        if (this.isEmpty || line.length > LONGEST_LINE) return undefined;
        // A command among the lines may have changed the matchers.
        if (tried !== this.#definitions) mayMatch = this.#tryPatterns(coming, warn);
        tried = this.#definitions;
        if (mayMatch) return this.#match(progress, Bun.stripANSI(line));
        progress.clear();
        return undefined;
      },
    };
  }

  #match(progress: Map<MatcherDefinition, (Match | undefined)[]>, line: string): Match | undefined {
    for (const definition of this.#definitions) {
      const match = feed(definition, progress.getOrInsert(definition, []), line);
      if (!match?.message?.trim()) continue;
      for (const other of progress.keys()) if (other !== definition) progress.delete(other);
      return { severity: definition.severity, fromPath: definition.fromPath, ...match };
    }
    return undefined;
  }

  /** Whether any line matches. One that is too slow turns them all off, or a job could go on adding more like it. */
  #tryPatterns(lines: string[], warn: (message: string) => void): boolean {
    const all = this.#definitions.flatMap(({ owner, pattern }) => pattern.map(({ regexp }) => ({ owner, regexp })));
    const texts = lines.filter((line) => line.length <= LONGEST_LINE).map(Bun.stripANSI);
    const patterns = all.map(({ regexp }) => regexp);
    const { matches, slow } = matchWithTimeout(patterns, texts, LONGEST_TRIAL);
    if (slow === undefined) return matches > 0;
    this.#definitions = [];
    this.#isOff = true;
    const limit = `the limit of ${LONGEST_TRIAL / SECOND} seconds`;
    warn(`The problem matcher "${all[slow]?.owner}" took over ${limit}. Matchers are off for the rest of this job.`);
    return false;
  }
}

/** `partial[n]` is what the first n + 1 patterns captured, if they matched the lines just before this one. */
function feed(
  { pattern: patterns }: MatcherDefinition,
  partial: (Match | undefined)[],
  line: string,
): Match | undefined {
  const last = patterns.length - 1;
  for (const [index, pattern] of [...patterns.entries()].reverse()) {
    const earlier = index === 0 ? {} : partial[index - 1];
    const groups = earlier && pattern.regexp.exec(line);
    const captured = FIELDS.flatMap((field) => {
      const text = groups?.[pattern[field] ?? -1];
      return text ? [[field, text]] : [];
    });
    const match: Match | undefined = groups ? { ...earlier, ...Object.fromEntries(captured) } : undefined;
    if (index < last) partial[index] = match;
    else if (match) {
      partial.length = 0;
      if (pattern.loop) partial[index - 1] = earlier;
      return match;
    }
  }
  return undefined;
}
