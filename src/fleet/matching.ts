// Which runner may take which job. The claim and the explanation of a wait read the same list of obstacles.
import { allOf, quote } from "../common/words.ts";
import { isOnline, type Runner } from "./runners.ts";

/** What a job asks of a runner. */
export type Demand = {
  repositoryId: number;
  labels: string[];
  /** From `runs-on.group`: the name of a pool. */
  pool?: string;
  tags?: Record<string, string>;
  needsIsolation?: boolean;
};

/** A runner with this label answers to every label. */
export const ANY_LABEL = "*";

type Obstacle = {
  clears: (runner: Runner, demand: Demand) => boolean;
  /** Why the job waits, given the runners that got as far as this obstacle. */
  explain: (runners: Runner[], demand: Demand) => string;
};

function labelsOf({ profile }: Runner): string[] {
  return profile?.labels.map((label) => label.toLowerCase()) ?? [];
}

const OBSTACLES: Obstacle[] = [
  {
    clears: ({ profile }) => profile !== undefined,
    explain: () => "No runners have connected. Start one with `reviewos runner`, or serve with --runner.",
  },
  {
    clears: ({ repositoryIds }, { repositoryId }) => repositoryIds.length === 0 || repositoryIds.includes(repositoryId),
    explain: () => "No runner is in scope: none of their pools serves this repository.",
  },
  {
    clears: (runner, { pool }) => pool === undefined || runner.pool?.toLowerCase() === pool,
    explain: (_, { pool = "" }) => `No runner that serves this repository is in the pool ${quote(pool)}.`,
  },
  {
    clears: (runner, { labels }) =>
      labels.every((label) => labelsOf(runner).some((own) => own === label || own === ANY_LABEL)),
    explain: (runners, { labels }) => {
      const existing = allOf(new Set(runners.flatMap(labelsOf)));
      return `No runner has the label${labels.length > 1 ? "s" : ""} ${allOf(labels)}. The labels that exist are ${existing}.`;
    },
  },
  {
    clears: ({ profile }, { tags = {} }) => Object.entries(tags).every(([key, value]) => profile?.tags[key] === value),
    explain: (_, { tags = {} }) => {
      const wanted = allOf(Object.entries(tags).map(([key, value]) => `${key}=${value}`));
      return `No runner with these labels has the tags ${wanted}. Start one with --tags.`;
    },
  },
  {
    clears: ({ profile }, { needsIsolation }) => !needsIsolation || profile?.isolation !== "host",
    explain: () => "This job runs untrusted code, and no matching runner isolates its jobs.",
  },
  {
    clears: ({ isDisabled }) => !isDisabled,
    explain: (runners) => `Every matching runner is disabled: ${allOf(runners.map(({ name }) => name).slice(0, 5))}.`,
  },
  {
    clears: ({ pausedReason }) => pausedReason === null,
    explain: ([runner]) => `The queue ${quote(runner?.queue ?? "")} is paused: ${runner?.pausedReason}`,
  },
];

export function mayTake(runner: Runner, demand: Demand): boolean {
  return OBSTACLES.every(({ clears }) => clears(runner, demand));
}

/** Why a queued job has not been taken. A free runner holds a claim open, so one that could take it is busy. */
export function explainWait(runners: Runner[], demand: Demand, now: number): string {
  return whyUnclaimable(runners, demand, now) ?? "Every matching runner is busy.";
}

export function whyUnclaimable(runners: Runner[], demand: Demand, now: number): string | undefined {
  let candidates = runners;
  for (const { clears, explain } of OBSTACLES) {
    const cleared = candidates.filter((runner) => clears(runner, demand));
    if (cleared.length === 0) return explain(candidates, demand);
    candidates = cleared;
  }
  if (candidates.some((runner) => isOnline(runner, now))) return undefined;
  return `Every matching runner is offline: ${allOf(candidates.map(({ name }) => name).slice(0, 5))}.`;
}
