// What `reviewos tests report` exits with. A mute excuses a test's failure, and nothing else that fails a command.
import { count } from "../../common/words.ts";
import { type FailureStatus, NEXTEST_STATUS } from "../../test-results/formats/dialects.ts";
import { findEarlyStop } from "./early-stop.ts";

/** What the reports add up to. `excused` counts the failures that the server says are muted. */
export type Results = {
  ran: number;
  failed: number;
  excused: number;
  unlisted: number;
  isCut: boolean;
  failureStatuses: FailureStatus[];
};

export type CommandResult = { command: string[]; status: number };

/** `why` is for a command that stays failed although no test counts as failed. */
export type Exit = { status: number; why?: string };

/** From here up, a status means that the command could not be run or was killed. */
const FIRST_ABNORMAL_STATUS = 126;
const JUDGES_COVERAGE = /(?<!\S)(--cov-fail-under|--check-coverage|--coverageThreshold)\b/;

export function decideExit(results: Results, ran: CommandResult | undefined, useVerdict = false): Exit {
  const { failed, excused, unlisted, isCut } = results;
  const isGreen = results.ran > 0 && !isCut && unlisted === 0 && failed === excused;
  if (!ran || (ran.status === 0 && useVerdict)) return { status: isGreen ? 0 : 1 };
  const { status } = ran;
  if (status === 0) return { status };
  if (!isGreen) return { status: useVerdict && failed > 0 ? 1 : status };

  if (failed === 0) return { status, why: `No test failed, but the command exited with ${status}.` };
  const muted = `${count(failed, "muted test")} failed`;
  if (status >= FIRST_ABNORMAL_STATUS) {
    return { status, why: `${muted}, but the command exited with ${status}, as one that crashes or is killed does.` };
  }
  const doubt = useVerdict ? undefined : whyNotOnlyTests(results, ran);
  return doubt ? { status, why: `${muted}, but ${doubt}. To excuse that too, add --use-verdict.` } : { status: 0 };
}

function whyNotOnlyTests({ failed, failureStatuses }: Results, { command, status }: CommandResult): string | undefined {
  const expected = [1, ...failureStatuses.map((each) => (each === "count" ? failed : each))];
  if (!expected.includes(status)) return `the command exited with ${status}, which says that something else failed`;
  const stop = findEarlyStop(command, failureStatuses.includes(NEXTEST_STATUS));
  if (stop) return `with ${stop} the tests after a failure may not have run`;
  const [threshold] = JUDGES_COVERAGE.exec(command.join(" ")) ?? [];
  return threshold && `with ${threshold} the command may have failed for its coverage too`;
}
