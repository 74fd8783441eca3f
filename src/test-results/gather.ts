// Reads a report to its end, into what will be stored.
import { firstLine } from "../common/words.ts";
import {
  LONGEST_MESSAGE,
  LONGEST_STACK,
  type Mask,
  packTags,
  type Reading,
  shortenName,
  type TestCase,
} from "./formats/cases.ts";

const WORST_LAST = ["skipped", "passed", "failed"];

/** `cases` counts the report's cases that had this name. `failedCases` of them failed, with these `messages`. */
export type Gathered = TestCase & { packedTags: string; cases: number; failedCases: number; messages: string[] };

export type Report = {
  tests: Gathered[];
  counts: { passed: number; failed: number; skipped: number; milliseconds: number };
  isCut: boolean;
  unlisted: number;
};

/**
 * Cases with the same identity and tags become one execution, with the worst result and the sum of the times. They are
 * usually the rows of a table, and so say nothing about flakiness.
 */
export async function gather(reading: Reading, mask: Mask = String): Promise<Report> {
  const tests = new Map<string, Gathered>();
  const counts = { passed: 0, failed: 0, skipped: 0, milliseconds: 0 };
  for (let next = await reading.next(); ; next = await reading.next()) {
    if (next.done)
      return { tests: [...tests.values()], counts, isCut: next.value.isCut, unlisted: next.value.unlisted };
    for (const test of next.value.map((each) => tidy(each, mask))) {
      counts[test.result]++;
      counts.milliseconds += test.duration_ms;
      const identity = JSON.stringify([test.scope, test.name, test.group, test.defined_in, test.packedTags]);
      tests.set(identity, combine(tests.get(identity), test));
    }
  }
}

function tidy(test: TestCase, mask: Mask): Gathered {
  const plain = (text: string | undefined, longest: number): string => {
    // Masked twice, because a colour code may lie inside a secret, or be part of one.
    const masked = text ? mask(Bun.stripANSI(mask(text))) : "";
    return masked.trim().slice(0, longest).toWellFormed();
  };
  const stack = plain(test.stack, LONGEST_STACK);
  const message = plain(test.message, LONGEST_MESSAGE) || firstLine(stack).slice(0, LONGEST_MESSAGE);
  return {
    ...test,
    scope: shortenName(mask(test.scope)),
    name: shortenName(mask(test.name)),
    group: test.group && shortenName(mask(test.group)),
    defined_in: test.defined_in && mask(test.defined_in),
    file: test.file && mask(test.file),
    message,
    stack,
    packedTags: packTags(test.tags, mask),
    cases: 1,
    failedCases: test.result === "failed" ? 1 : 0,
    messages: test.result === "failed" ? [message] : [],
  };
}

function combine(earlier: Gathered | undefined, later: Gathered): Gathered {
  if (!earlier) return later;
  const gravity = ({ result, retries }: Gathered): number => WORST_LAST.indexOf(result) + (retries > 0 ? 0.5 : 0);
  earlier.messages.push(...later.messages);
  return {
    ...(gravity(later) > gravity(earlier) ? later : earlier),
    duration_ms: earlier.duration_ms + later.duration_ms,
    cases: earlier.cases + later.cases,
    failedCases: earlier.failedCases + later.failedCases,
    messages: earlier.messages,
  };
}
