// The runner's stand-in for codecov/codecov-action, which records the step's reports on this server.

import { join, resolve } from "node:path";
import { lookUp } from "../../src/common/json.ts";
import { messageOf } from "../../src/common/refusal.ts";
import { allOf } from "../../src/common/words.ts";
import { helperFolder } from "../job/helpers.ts";
import type { Job } from "../job/job.ts";
import { statJobPath } from "../job/job-files.ts";
import { ExitFailure, runProcess } from "../steps/process.ts";
import type { RunningStep } from "../steps/running-step.ts";
import { type CodecovPlan, planCodecov } from "./plan.ts";

type Inputs = Record<string, string>;

// Without coverage.py there is nothing to convert, and the search goes on without it.
const CONVERT_PYTHON_DATA = "command -v coverage > /dev/null && coverage xml -i || true";

/** Nothing if the real action is to run. A secret that is not set is empty, and so is no token. */
export function whyStandingIn({ frame, env }: RunningStep, inputs: Inputs): string | undefined {
  if (frame.job.assignment.codecov_stand_in === "always") return "the repository's settings say so";
  const token = lookUp(inputs, "token")?.trim() || { ...frame.state.env, ...frame.env, ...env }.CODECOV_TOKEN?.trim();
  return token ? undefined : "the step has no token";
}

export function explainMissingAction(error: unknown): never {
  const advice =
    "The step has a token, so it needs the real action. To record its coverage on this server instead, " +
    "remove the token, or have the runner always stand in, in the repository's settings for coverage.";
  throw new Error(`${messageOf(error)} ${advice}`);
}

export async function runCodecovStandIn(step: RunningStep, uses: string, inputs: Inputs, why: string): Promise<void> {
  const { log, frame } = step;
  const { job } = frame;
  const { workspace } = job.folders;
  const plan = planCodecov(inputs, (path) => statJobPath(job, resolve(workspace, path)) !== undefined);
  log.write(
    `The runner stands in for ${uses}, because ${why}. Reports stay on this server, and nothing goes to Codecov.`,
  );
  if (plan.withoutEffect.length > 0) log.write(`Not used here: ${allOf(plan.withoutEffect)}.`);
  if (!plan.words) return log.write("The step asks for no upload, so there is nothing to do.");

  const named = lookUp(inputs, "override_commit")?.trim();
  if (named && !commitsOfRun(job).some((sha) => sha.startsWith(named))) {
    const problem = `override_commit names ${named}, and a job reports only on its own run's commit.`;
    return giveUp(step, plan, new Error(`${problem} Report coverage in the workflow that runs the tests.`));
  }

  const directory = resolve(workspace, plan.workingDirectory);
  if (plan.pythonFolder) {
    await runProcess(step, {
      argv: ["sh", "-c", CONVERT_PYTHON_DATA],
      directory: resolve(directory, plan.pythonFolder),
    });
  }
  try {
    await runProcess(step, { argv: [join(helperFolder(job), "reviewos"), ...plan.words], directory });
  } catch (error) {
    if (!(error instanceof ExitFailure) || step.cancelled.aborted) throw error;
    // `tests report` fails for failed tests, which an upload does not answer for.
    if (plan.words[0] === "tests") return;
    giveUp(step, plan, error);
  }
}

/** For a pull request, the merge that is tested and the head that it is about. */
function commitsOfRun({ assignment }: Job): string[] {
  const { sha, event } = assignment.contexts.github as {
    sha?: string;
    event?: { pull_request?: { head: { sha: string } } };
  };
  return [sha, event?.pull_request?.head.sha].filter((each) => each !== undefined);
}

function giveUp({ log }: RunningStep, { failsOnError }: CodecovPlan, error: Error): void {
  if (failsOnError) throw error;
  const cause = error instanceof ExitFailure ? "Coverage was not recorded in full." : error.message;
  log.write(`${cause} The step passes, because fail_ci_if_error is not set.`, "warning");
}
