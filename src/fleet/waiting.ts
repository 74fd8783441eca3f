// Why a queued job has not been taken.
import { quote } from "../common/words.ts";
import type { App } from "../store/app.ts";
import { attainable, type Demand, mayTake, type Taker, whyNoneCanTake } from "./matching.ts";
import { listQueues, type Queue } from "./queues.ts";
import { isOnline, listRunners, type Runner } from "./runners.ts";

/** Read once, and asked about many jobs. */
export type Survey = {
  now: number;
  takers: Taker[];
  reserved: Runner[];
  problems: { jobId: number; queue: Queue; message: string }[];
};

export function surveyFleet(app: App): Survey {
  const now = app.now();
  const runners = listRunners(app.db);
  const queues = listQueues(app.db);
  const lasting = runners.filter(({ reservedJobId }) => reservedJobId === null);
  const isEmpty = ({ id }: Queue): boolean => !lasting.some(({ queueId }) => queueId === id);
  const reported = app.db.all<{ jobId: number; queueId: number; message: string }>("SELECT * FROM scaler_problems");
  return {
    now,
    takers: [...lasting, ...queues.filter((queue) => isOnline(queue, now) || isEmpty(queue))],
    reserved: runners.filter(({ reservedJobId }) => reservedJobId !== null),
    problems: reported.flatMap(({ queueId, ...problem }) => {
      const queue = queues.find(({ id }) => id === queueId);
      return queue && isOnline(queue, now) ? [{ ...problem, queue }] : [];
    }),
  };
}

/** The fleet is surveyed only for a job with wishes that this runner cannot meet. */
export function isOffered(app: App, runner: Taker, demand: Demand): boolean {
  if (mayTake(runner, demand)) return true;
  if (!demand.wishes || !mayTake(runner, { ...demand, wishes: undefined })) return false;
  return !attainable(demand, surveyFleet(app).takers).wishes;
}

/** What stands in the job's way, other than its turn. */
export function whyUnclaimable({ now, takers, problems }: Survey, jobId: number, demand: Demand): string | undefined {
  // An autoscaler has no say about a job that is not for its queue.
  const problem = problems.find((each) => each.jobId === jobId && mayTake(each.queue, demand));
  if (problem) return `The queue ${quote(problem.queue.queue)} cannot start a runner for this job. ${problem.message}`;
  return whyNoneCanTake(takers, attainable(demand, takers), now);
}

/** A free runner holds a claim open, so one that could take the job is busy. */
export function explainWait(survey: Survey, jobId: number, demand: Demand): string {
  const starting = survey.reserved.find(({ reservedJobId }) => reservedJobId === jobId);
  const turn = starting ? `The runner ${quote(starting.name)} is starting.` : "Every matching runner is busy.";
  return whyUnclaimable(survey, jobId, demand) ?? turn;
}
