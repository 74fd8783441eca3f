import * as v from "valibot";
import { Pairs } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import type { DetailedExecution } from "../../test-results/executions.ts";
import { FORMATS, RESULTS, Tags, unpackTags } from "../../test-results/formats/cases.ts";
import type { Receipt } from "../../test-results/ingest.ts";
import { CONDITIONS, type Monitor } from "../../test-results/monitors.ts";
import { loadOwners } from "../../test-results/owners.ts";
import { type TestRun, VERDICTS } from "../../test-results/runs.ts";
import { isOverdue, TEST_STATES, type Test, testsById } from "../../test-results/tests.ts";
import { Name, Time } from "../fields.ts";
import type { RepositoryContext } from "../operation.ts";

const Text = v.nullable(v.string());
const Id = v.nullable(v.number());

/** What a job and an outside system both say about a report. */
export const REPORT_FIELDS = {
  suite: Name,
  key: v.pipe(Name, v.description("Sending the same key again records nothing. Make it of the run and its attempt.")),
  format: v.optional(v.picklist(FORMATS), "junit"),
  report: v.pipe(v.unknown(), v.description("The report's text. A JSON report may also be sent as an object.")),
  tags: v.optional(v.pipe(Pairs, Tags), {}),
};

export const TestRunSummary = v.object({
  id: v.number(),
  suite: v.string(),
  sha: v.string(),
  branch: v.string(),
  pull: Id,
  job: Id,
  tags: Tags,
  verdict: v.picklist(VERDICTS),
  total: v.number(),
  passed: v.number(),
  failed: v.number(),
  skipped: v.number(),
  muted: v.pipe(v.number(), v.description("How many of the failures are of muted or skipped tests.")),
  unlisted: v.pipe(v.number(), v.description("Failures that the report counts and has no case for.")),
  truncated: v.pipe(v.boolean(), v.description("The report was cut short. The cases before the cut were kept.")),
  duration_ms: v.number(),
  created_at: Time,
});
export type TestRunSummary = v.InferOutput<typeof TestRunSummary>;

export function summariseTestRun(run: TestRun): TestRunSummary {
  const { id, suite, sha, branch, pull, verdict, passed, failed, skipped, muted } = run;
  return {
    id,
    suite,
    sha,
    branch,
    pull,
    verdict,
    passed,
    failed,
    skipped,
    muted,
    job: run.jobId,
    tags: unpackTags(run.tags),
    total: passed + failed + skipped,
    unlisted: run.unlisted,
    truncated: run.isCut === 1,
    duration_ms: Math.round(run.milliseconds),
    created_at: isoTime(run.createdAt),
  };
}

export const ReceiptSummary = v.object({
  ...TestRunSummary.entries,
  newly_flaky: v.pipe(v.array(v.string()), v.description("The names of up to 100 tests that this showed to be flaky.")),
  duplicate: v.boolean(),
});
export type ReceiptSummary = v.InferOutput<typeof ReceiptSummary>;

export function summariseReceipt({ run, isDuplicate }: Receipt): ReceiptSummary {
  return { ...summariseTestRun(run), newly_flaky: JSON.parse(run.newlyFlaky), duplicate: isDuplicate };
}

export const TestSummary = v.object({
  id: v.number(),
  suite: v.string(),
  scope: v.string(),
  group: v.pipe(v.string(), v.description("The <testsuite>s around it, unless they only repeat its scope.")),
  name: v.string(),
  file: Text,
  owned_by: Text,
  flaky: v.boolean(),
  state: v.picklist(TEST_STATES),
  reason: Text,
  review_on: Text,
  overdue: v.boolean(),
  set_by: Text,
  set_at: v.nullable(Time),
});
export type TestSummary = v.InferOutput<typeof TestSummary>;

/** Takes a test or its id. It is made once for a request, since it reads CODEOWNERS. */
export type TestSummariser = (test: Test | number) => TestSummary;

/** It takes a test, or the id of one of those that `mentions` names, which are read at once. */
export async function testSummariser(
  { app, repository }: RepositoryContext,
  mentions: { testId: number }[] = [],
): Promise<TestSummariser> {
  const tests = testsById(
    app.db,
    mentions.map(({ testId }) => testId),
  );
  const ownerOf = await loadOwners(app, repository);
  return (given) => {
    const test = typeof given === "number" ? (tests.get(given) as Test) : given;
    const { id, suite, scope, name, file, state, reason } = test;
    return {
      id,
      suite,
      scope,
      name,
      file,
      state,
      reason,
      group: test.groupName ?? "",
      owned_by: ownerOf(test),
      flaky: test.isFlaky === 1,
      review_on: test.reviewOn,
      overdue: isOverdue(test, app.now()),
      set_by: test.setBy,
      set_at: isoTime(test.setAt),
    };
  };
}

export const ExecutionSummary = v.object({
  test: TestSummary,
  run: v.number(),
  sha: v.string(),
  branch: v.string(),
  job: Id,
  result: v.picklist(RESULTS),
  duration_ms: v.number(),
  retries: v.number(),
  tags: Tags,
  message: Text,
  stack: v.pipe(v.optional(Text), v.description("Left out of lists, unless `stacks` is asked for.")),
  path: Text,
  line: Id,
  created_at: Time,
});
export type ExecutionSummary = v.InferOutput<typeof ExecutionSummary>;

export function summariseExecution(execution: DetailedExecution, test: TestSummary): ExecutionSummary {
  const { sha, branch, result, retries, message, stack, path, line } = execution;
  return {
    test,
    sha,
    branch,
    result,
    retries,
    message,
    stack,
    path,
    line,
    run: execution.runId,
    job: execution.jobId,
    duration_ms: execution.microseconds / 1000,
    tags: unpackTags(execution.runTags, execution.tags),
    created_at: isoTime(execution.createdAt),
  };
}

export const MonitorSummary = v.object({
  id: v.number(),
  suite: v.string(),
  test: Id,
  branch: Text,
  condition: v.picklist(CONDITIONS),
  threshold: v.number(),
  runs: v.number(),
  state: v.picklist(["unmeasured", "ok", "alarm"]),
  measured: v.nullable(v.number()),
  changed_at: v.nullable(Time),
});
export type MonitorSummary = v.InferOutput<typeof MonitorSummary>;

export function summariseMonitor(monitor: Monitor): MonitorSummary {
  const { id, suite, branch, condition, threshold, runs, measured } = monitor;
  const calm = measured === null ? "unmeasured" : "ok";
  return {
    id,
    suite,
    branch,
    condition,
    threshold,
    runs,
    measured,
    test: monitor.testId,
    state: monitor.isInAlarm ? "alarm" : calm,
    changed_at: isoTime(monitor.changedAt),
  };
}
