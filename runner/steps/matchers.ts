// Problem matchers: regular expressions, added by a step, that turn a tool's ordinary output into annotations.
import * as v from "valibot";
import { SECOND } from "../../src/common/time.ts";
import { validate } from "../../src/common/validate.ts";

const SLOW_MATCH = SECOND;
const MOST_SLOW_MATCHES = 3;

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

/** The matchers of one job, newest first. */
export class Matchers {
  #definitions: MatcherDefinition[] = [];
  readonly #slowMatches = new Map<string, number>();

  get isEmpty(): boolean {
    return this.#definitions.length === 0;
  }

  add(definitions: MatcherDefinition[]): void {
    for (const { owner } of definitions) this.remove(owner);
    this.#definitions = [...definitions, ...this.#definitions];
  }

  remove(owner: string): void {
    this.#definitions = this.#definitions.filter((other) => other.owner.toLowerCase() !== owner.toLowerCase());
  }

  /** Returns the function that reads one process's lines, which remembers how far each matcher has got. */
  reader(warn: (message: string) => void): (line: string) => Match | undefined {
    const progress = new Map<MatcherDefinition, (Match | undefined)[]>();
    return (line) => {
      for (const definition of this.#definitions) {
        const partial = progress.getOrInsert(definition, []);
        const startedAt = performance.now();
        const match = feed(definition, partial, line);
        if (performance.now() - startedAt > SLOW_MATCH) this.#countSlow(definition.owner, warn);
        if (!match?.message?.trim()) continue;
        for (const other of progress.keys()) if (other !== definition) progress.delete(other);
        return { severity: definition.severity, fromPath: definition.fromPath, ...match };
      }
      return undefined;
    };
  }

  #countSlow(owner: string, warn: (message: string) => void): void {
    const times = (this.#slowMatches.get(owner) ?? 0) + 1;
    this.#slowMatches.set(owner, times);
    if (times < MOST_SLOW_MATCHES) return;
    this.remove(owner);
    warn(`The problem matcher "${owner}" is too slow, and has been removed.`);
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
