// Which runner may take which job. The claim and the explanation of a wait read the same list of obstacles.

import { allOf, quote } from "../common/words.ts";
import { ABILITIES } from "../protocol/abilities.ts";
import { isOnline, type Runner } from "./runners.ts";

/** What a job asks of a runner. */
export type Demand = {
  repositoryId: number;
  labels: string[];
  /** From `runs-on.group`: the name of a pool. */
  pool?: string;
  tags?: Record<string, string>;
  needsIsolation?: boolean;
  isAdministrators?: boolean;
  /** Abilities that a runner of an earlier release lacks. */
  abilities?: string[];
  /** It has a `container`, so it waits for a runner with an engine. */
  needsEngine?: boolean;
  /** It is to be held at a failure, for a shell. */
  needsShells?: boolean;
  /** The name of the runner that has kept the machine on which it carries on. */
  runner?: string;
  /** It goes to a runner that can meet these if there is one. If not, any runner takes it, and says what is lacking. */
  wishes?: { services: string[]; hasContainerSteps: boolean };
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

function isAble({ profile }: Taker, ability: string): boolean {
  return profile?.abilities?.includes(ability) ?? true;
}

function hasEngine(runner: Taker, { needsIsolation }: Demand): boolean {
  return isAble(runner, needsIsolation ? ABILITIES.untrustedContainers : ABILITIES.containers);
}

function engineFor({ needsIsolation }: Demand): string {
  return needsIsolation ? "podman as root, which an untrusted job needs" : "podman or docker";
}

/** Whether the job is for a runner of this kind at all. */
const MISMATCHES: Obstacle[] = [
  {
    clears: ({ profile }) => profile !== undefined,
    explain: () => "No runners have connected. Start one with `reviewos runner`, or serve with --runner.",
  },
  {
    clears: ({ name }, { runner = name }) => name === runner,
    explain: (_, { runner = "" }) => `Its machine is kept on the runner ${quote(runner)}, which has gone.`,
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
    clears: (runner, { needsIsolation }) =>
      !needsIsolation || (runner.profile?.isolation !== "host" && isAble(runner, ABILITIES.untrusted)),
    explain: () =>
      "This job runs untrusted code, and no matching runner isolates its jobs. Start one with --isolation sandbox.",
  },
  {
    clears: ({ profile }, { isAdministrators }) => isAdministrators === true || !profile?.administrators_only,
    explain: (runners) =>
      `No sandbox can be made for ${namesOf(runners)}, and jobs there could read the server's data, so only ` +
      "administrators' runs are taken. The runner's output says what the sandbox needs. To run everybody's jobs without one, " +
      "start it with --isolation host.",
  },
  {
    clears: (runner, { abilities = [] }) => abilities.every((ability) => isAble(runner, ability)),
    explain: (runners) =>
      `This job needs a newer runner than ${namesOf(runners)}. Upgrade one to the server's release.`,
  },
  {
    clears: (runner, { needsShells }) => !needsShells || isAble(runner, ABILITIES.shells),
    explain: () =>
      "This job is to be held for a shell, and no matching runner opens shells. Upgrade one, or turn them on.",
  },
  {
    clears: (runner, demand) => !demand.needsEngine || hasEngine(runner, demand),
    explain: (_, demand) => `This job runs in a container, and no matching runner has ${engineFor(demand)}.`,
  },
  {
    clears: (runner, demand) => {
      const { services = [], hasContainerSteps } = demand.wishes ?? {};
      const hasServices = services.every((name) => isAble(runner, ABILITIES.service(name)));
      return hasEngine(runner, demand) || (hasServices && !hasContainerSteps);
    },
    explain: (_, demand) => {
      const { services = [], hasContainerSteps } = demand.wishes ?? {};
      const purpose = hasContainerSteps ? "its container steps" : `its services, or has ${allOf(services)} installed`;
      return `No matching runner has ${engineFor(demand)} for ${purpose}.`;
    },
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

/** The demand less its wishes, if none of the takers could ever meet them. */
export function attainable(demand: Demand, takers: Taker[]): Demand {
  const isHopeless = demand.wishes && !takers.some((taker) => fits(taker, demand));
  return isHopeless ? { ...demand, wishes: undefined } : demand;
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
