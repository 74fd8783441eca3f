// Buildkite's record of test executions, into reports of ours: one for each of its runs.
import * as v from "valibot";
import { Numeric } from "../../common/fields.ts";
import { isObject, type Json } from "../../common/json.ts";
import { messageOf, refuse } from "../../common/refusal.ts";
import { SECOND } from "../../common/time.ts";
import { validate } from "../../common/validate.ts";
import { LONGEST_MESSAGE, LONGEST_STACK, RESULTS, Tags, TestCase } from "../../test-results/formats/cases.ts";

const Text = v.nullish(v.string(), "");
const Seconds = v.nullish(Numeric);
const Lines = v.nullish(v.array(v.string()), []);

const Execution = v.object({
  name: Text,
  test_name: Text,
  scope: Text,
  result: Text,
  location: Text,
  file_name: Text,
  failure_reason: Text,
  failure_expanded: v.fallback(v.array(v.object({ expanded: Lines, backtrace: Lines })), []),
  duration: Seconds,
  history: v.nullish(v.object({ duration: Seconds, start_at: Seconds, end_at: Seconds }), {}),
  tags: v.fallback(v.optional(Tags), undefined),
  run_id: Text,
  commit_sha: Text,
  branch: Text,
  created_at: Text,
});
type Execution = v.InferOutput<typeof Execution>;

/** What a collector uploads. */
const Upload = v.object({
  run_env: v.optional(v.object({ key: Text, commit_sha: Text, branch: Text }), {}),
  data: v.array(v.record(v.string(), v.unknown())),
});

/** Empty text stands for what the file does not say. */
export type PastRun = { id: string; sha: string; branch: string; tests: TestCase[] };

/** The runs are oldest first. `dropped` counts the executions whose result is not known. */
export function readTestHistory(file: string, text: string): { runs: PastRun[]; dropped: number } {
  const readAt = <Value>(index: number, read: () => Value): Value => {
    try {
      return read();
    } catch (error) {
      return refuse("invalid", `${file}: execution ${index + 1}: ${messageOf(error)}`);
    }
  };
  const all = parseRecords(file, text).flatMap(opened);
  const known = all.flatMap((record, index) => {
    const execution = readAt(index, () => validate(Execution, record));
    const result = RESULTS.find((word) => word === execution.result.toLowerCase());
    return result ? [{ ...execution, test: readAt(index, () => validate(TestCase, caseOf(execution, result))) }] : [];
  });

  known.sort((a, b) => (Date.parse(a.created_at) || 0) - (Date.parse(b.created_at) || 0));
  const byRun = Map.groupBy(known, ({ run_id, commit_sha, branch }) => JSON.stringify([run_id, commit_sha, branch]));
  const runs = [...byRun].map(([identity, executions]) => {
    const [id, sha, branch] = JSON.parse(identity);
    return { id, sha, branch, tests: withRetries(executions.map(({ test }) => test)) };
  });
  return { runs, dropped: all.length - known.length };
}

/** One JSON value, or one on each line. */
function parseRecords(file: string, text: string): Json[] {
  try {
    return [JSON.parse(text)].flat();
  } catch {
    return text.split("\n").flatMap((line, index) => {
      try {
        return line.trim() ? JSON.parse(line) : [];
      } catch {
        return refuse("invalid", `${file}: it is not JSON in UTF-8, and line ${index + 1} is not JSON by itself.`);
      }
    });
  }
}

function opened(record: Json): unknown[] {
  if (!isObject(record) || !("data" in record)) return [record];
  const { run_env, data } = validate(Upload, record);
  return data.map((execution) => ({ ...run_env, run_id: run_env.key, ...execution }));
}

function caseOf(execution: Execution, result: TestCase["result"]): TestCase {
  const { history, failure_expanded: details } = execution;
  const seconds = history.duration ?? execution.duration ?? (history.end_at ?? 0) - (history.start_at ?? 0);
  const [, path, line] = /^(.*?)(?::(\d+))?$/s.exec(execution.location) ?? [];
  const stack = details.flatMap(({ expanded, backtrace }) => [...expanded, ...backtrace]).join("\n");
  return {
    name: execution.name || execution.test_name,
    scope: execution.scope,
    result,
    duration_ms: Math.max(seconds, 0) * SECOND,
    retries: 0,
    file: execution.file_name || path || undefined,
    line: line ? Number(line) : undefined,
    message: execution.failure_reason.slice(0, LONGEST_MESSAGE) || undefined,
    stack: stack.slice(0, LONGEST_STACK) || undefined,
    tags: execution.tags,
  };
}

/** Buildkite lists each try. A test that both failed and passed in one run is one that passed on a retry. */
function withRetries(tests: TestCase[]): TestCase[] {
  const alike = Map.groupBy(tests, ({ scope, name, tags }) => JSON.stringify([scope, name, tags]));
  return [...alike.values()].flatMap((tries) => {
    const failures = tries.filter(({ result }) => result === "failed");
    const pass = tries.find(({ result }) => result === "passed");
    const failure = failures[0];
    if (!pass || !failure) return tries;
    return { ...pass, retries: failures.length, message: failure.message, stack: failure.stack };
  });
}
