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

/** A runner, or a queue that stands for the runners that will be started in it. */
export type Taker = Pick<
  Runner,
  "name" | "profile" | "pool" | "queue" | "pausedReason" | "repositoryIds" | "lastSeenAt"
> &
  Partial<Pick<Runner, "disabledAt" | "stopRequestedAt" | "leftAt">>;

type Obstacle = {
  clears: (runner: Taker, demand: Demand) => boolean;
  /** Why the job waits, given the runners that got as far as this obstacle. */
  explain: (runners: Taker[], demand: Demand) => string;
};

function labelsOf({ profile }: Taker): string[] {
  return profile?.labels.map((label) => label.toLowerCase()) ?? [];
}

function namesOf(runners: Taker[]): string {
  return allOf(runners.slice(0, 5).map(({ name }) => name));
}

/** Whether the job is for a runner of this kind at all. */
const MISMATCHES: Obstacle[] = [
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
];

const OBSTACLES: Obstacle[] = [
  ...MISMATCHES,
  {
    clears: ({ disabledAt }) => !disabledAt,
    explain: (runners) => `Every matching runner is disabled: ${namesOf(runners)}.`,
  },
  {
    clears: ({ stopRequestedAt }) => !stopRequestedAt,
    explain: (runners) => `Every matching runner has been told to stop: ${namesOf(runners)}.`,
  },
  {
    clears: ({ pausedReason }) => pausedReason === null,
    explain: ([runner]) => `The queue ${quote(runner?.queue ?? "")} is paused: ${runner?.pausedReason}`,
  },
];

export function fits(runner: Taker, demand: Demand): boolean {
  return MISMATCHES.every(({ clears }) => clears(runner, demand));
}

export function mayTake(runner: Taker, demand: Demand): boolean {
  return OBSTACLES.every(({ clears }) => clears(runner, demand));
}

export function whyNoneCanTake(runners: Taker[], demand: Demand, now: number): string | undefined {
  let candidates = runners;
  for (const { clears, explain } of OBSTACLES) {
    const cleared = candidates.filter((runner) => clears(runner, demand));
    if (cleared.length === 0) return explain(candidates, demand);
    candidates = cleared;
  }
  if (candidates.some((runner) => isOnline(runner, now))) return undefined;
  return `Every matching runner is offline: ${namesOf(candidates)}.`;
}
