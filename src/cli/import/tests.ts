import { refuse } from "../../common/refusal.ts";
import { count } from "../../common/words.ts";
import { type PastRun, readTestHistory } from "../../imports/buildkite/test-history.ts";
import type { ReceiptSummary } from "../../operations/test-results/shapes.ts";
import type { Action, Options } from "../client/commands.ts";
import { harmless } from "../terminal.ts";
import { inParts } from "../tests/files.ts";

type TestsOptions = Options & { suite: string; sha?: string; branch?: string };

export const importTests: Action = async (client, options, ...files) => {
  const { suite, ...given } = options as TestsOptions;
  const summary = { runs: 0, executions: 0, already_recorded: 0, dropped: 0, flaky: [] as string[] };

  // Every file is read before anything is sent, so that a bad one leaves no half of a history.
  const runs: PastRun[] = [];
  for (const file of files) {
    const history = readTestHistory(file, await Bun.file(file).text());
    const need = (flag: "sha" | "branch"): string => {
      return given[flag] ?? refuse("invalid", `${file} does not say which ${flag} was tested. Give --${flag}.`);
    };
    for (const run of history.runs) {
      runs.push({ ...run, sha: run.sha || need("sha"), branch: run.branch || need("branch") });
    }
    summary.dropped += history.dropped;
  }

  for (const { id, sha, branch, tests: all } of runs) {
    for (const tests of inParts(all)) {
      const key = `buildkite ${Bun.SHA256.hash(JSON.stringify([id, sha, branch, tests]), "hex")}`;
      const fields = { suite, sha, branch, key, format: "json", report: { tests } };
      const receipt = await client.post<ReceiptSummary>("/api/repos/tests/ingest", fields);
      summary[receipt.duplicate ? "already_recorded" : "executions"] += receipt.total;
      if (!receipt.duplicate) summary.flaky.push(...receipt.newly_flaky);
    }
    summary.runs++;
  }

  const lines = [
    `${suite}: recorded ${count(summary.executions, "execution")} of ${count(summary.runs, "run")}.`,
    summary.already_recorded > 0 && `${summary.already_recorded} had been recorded before.`,
    summary.dropped > 0 && `Dropped ${count(summary.dropped, "execution")} with an unknown result.`,
    ...summary.flaky.map((name) => `Flaky: ${name}`),
  ];
  return { data: summary, text: harmless(lines.filter(Boolean).join("\n")) };
};
