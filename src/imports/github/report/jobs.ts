// Judges all that each job needs against what the server and its runners have.

import { oneOf } from "../../../common/words.ts";
import { parseWorkflowReference } from "../../../workflow/references.ts";
import { PERMISSION_NAMES, type Permissions, type StepsJob } from "../../../workflow/schema/jobs.ts";
import type { Answers } from "./answers.ts";
import { type Concern, type Files, unknown } from "./concerns.ts";
import { askedOfGitHub } from "./gh.ts";
import { machinesFor } from "./machines.ts";
import { type Call, concern, isCall, JOB_TOKEN, type Need } from "./needs.ts";
import type { Equipment } from "./obstacles.ts";
import type { Wanted } from "./permissions.ts";
import { ENGINE, judgeProgram } from "./programs.ts";
import { judgeCall, type Served } from "./served.ts";
import { GITHUB_REGISTRY, registryLogin, SERVICES } from "./services.ts";
import { type PlacedNeed, StepReader } from "./steps.ts";
import type { Survey } from "./survey.ts";
import { fill, fillAll, JOB_VARIABLES, type Scope } from "./values.ts";

export type Facts = {
  files: Files;
  /** The repository's `owner/name` here, if that is known. */
  newName?: string;
  answers: Answers;
  served: Served;
  writesByDefault: boolean;
  hasRepository: (name: string) => Promise<boolean>;
};

/** `writes` is undefined where it is up to a caller that cannot be seen. */
type Token = { writes: string[] | undefined; isDefault: boolean };

type Defined = Survey["definitions"][number];

const LOOK_IT_UP = "Do without it, or use another call. docs/github-api.md and docs/graphql.md list what is served.";

export async function judgeJobs(survey: Survey, facts: Facts): Promise<Concern[]> {
  const concerns: Concern[] = [];
  for (const workflow of survey.definitions) {
    for (const [id, job] of Object.entries(workflow.definition.jobs)) {
      if (
        "uses" in job &&
        parseWorkflowReference(job.uses)?.kind === "remote" &&
        !facts.answers.reasons.has(job.uses)
      ) {
        const found = unknown(`The steps of ${job.uses} were not read.`, "Make a report for its repository too.");
        concerns.push({ ...found, place: workflow.at(["jobs", id, "uses"]) });
      }
      if (!("steps" in job)) continue;
      const needs = await needsOfJob(workflow, id, job, facts);
      const token = tokenOf(survey, workflow, job.permissions, facts.writesByDefault);
      const runners = runnersOf(job, facts);
      for (const need of needs) {
        // A job with a container has its image's programs, as on GitHub.
        if (need.kind === "program" && job.container && need.name !== ENGINE) continue;
        const found =
          need.kind === "program" ? [judgeProgram(need.name, runners)] : await judgeNeed(need, token, needs, facts);
        for (const each of found) if (each) concerns.push({ ...each, place: need.place });
      }
    }
  }
  return concerns;
}

async function needsOfJob({ definition, at }: Defined, id: string, job: StepsJob, facts: Facts): Promise<PlacedNeed[]> {
  const outer = { env: { ...JOB_VARIABLES, ...fillAll(definition.env, { env: {}, inputs: {} }) }, inputs: {} };
  const scope = { ...outer, env: { ...outer.env, ...fillAll(job.env, outer) } };
  const shell = job.defaults?.run?.shell ?? definition.defaults?.run?.shell;
  const reader = new StepReader(facts.files, facts.answers);
  await reader.read(job.steps, ["jobs", id, "steps"], { ...scope, at, shell, within: [] });

  const own = (key: string, needs: Need[]): PlacedNeed[] =>
    needs.map((need) => ({ ...need, place: at(["jobs", id, key]) }));
  const services = typeof job.services === "object" ? Object.values(job.services) : [];
  const permissions = job.permissions ?? definition.permissions;
  const asksForIdentity = typeof permissions === "object" && permissions["id-token"] === "write";
  const isExplained = reader.needs.some(
    (need) => need.kind === "concern" && /identity tokens|Pages/.test(need.message),
  );
  const identity = unknown(
    "The job asks for an identity token, and it is not known whether its taker will trust this server's.",
    "Add this server as an issuer there. Trusted publishing at npm and PyPI cannot, and needs a token from a secret.",
  );
  return [
    ...reader.needs,
    ...own("container", needsOfImages(job.container ? [job.container] : [], scope)),
    ...own("services", needsOfImages(services, scope)),
    ...own("environment", job.environment?.name === "github-pages" ? [concern(SERVICES.pages)] : []),
    ...own("permissions", asksForIdentity && !isExplained ? [concern(identity)] : []),
  ];
}

function needsOfImages(containers: unknown[], scope: Scope): Need[] {
  return containers.flatMap((container): Need[] => {
    const text = fill(JSON.stringify(container), scope);
    const [registry] = GITHUB_REGISTRY.exec(text) ?? [];
    const login = registry && text.includes(`"password":"${JOB_TOKEN}`) ? [concern(registryLogin(registry))] : [];
    return [{ kind: "program", name: ENGINE }, ...login];
  });
}

/** Empty where no runner takes the job, which is said elsewhere. */
function runnersOf(job: StepsJob, { answers, newName }: Facts): Equipment[] | undefined {
  const subjects = (machinesFor(job, newName) ?? []).map((machine) => JSON.stringify(machine));
  const each = subjects
    .filter((subject) => !answers.reasons.has(subject))
    .map((subject) => answers.equipment.get(subject));
  return each.includes(undefined) ? undefined : each.flatMap((runners) => runners ?? []);
}

/** A workflow that is only ever called, and has no `permissions`, has what every one of its callers has. */
function tokenOf(
  survey: Survey,
  workflow: Defined,
  own: Permissions | undefined,
  writesByDefault: boolean,
  depth = 0,
): Token {
  const { on, permissions } = workflow.definition;
  const written = own ?? permissions;
  if (typeof written === "string")
    return { writes: written === "write-all" ? [...PERMISSION_NAMES] : [], isDefault: false };
  if (written) return { writes: Object.keys(written).filter((name) => written[name] === "write"), isDefault: false };
  if (!on.call || Object.keys(on.events).length > 1)
    return { writes: writesByDefault ? [...PERMISSION_NAMES] : [], isDefault: true };

  const callers =
    depth > 3
      ? []
      : survey.definitions.flatMap((caller) =>
          Object.values(caller.definition.jobs)
            .filter(
              (job) =>
                "uses" in job && parseWorkflowReference(job.uses)?.path.endsWith(`/${workflow.path.split("/").at(-1)}`),
            )
            .map((job) => tokenOf(survey, caller, job.permissions, writesByDefault, depth + 1)),
        );
  const isSeen = callers.length > 0 && callers.every(({ writes }) => writes);
  const shared = PERMISSION_NAMES.filter((name) => callers.every(({ writes }) => writes?.includes(name)));
  return { writes: isSeen ? shared : undefined, isDefault: false };
}

async function judgeNeed(
  need: PlacedNeed,
  token: Token,
  all: PlacedNeed[],
  facts: Facts,
): Promise<(Concern | undefined)[]> {
  if (need.kind === "concern") return [{ topic: need.topic, message: need.message, fix: need.fix }];
  if (need.kind === "repository") return [await judgeRepository(need.name, facts)];
  const by = need.by ?? "A script";
  if (need.kind === "left behind") {
    const isOwn = need.name.split("/")[1]?.toLowerCase() === facts.newName?.split("/")[1]?.toLowerCase();
    return isOwn ? [askedOfGitHub(by)] : [];
  }
  if (!isCall(need)) return [];
  const { lack, doubt, wanted: either = [], repository } = judgeCall(need, facts.served);
  const wanted = either.map((each) =>
    need.isOnPull && each !== "never" ? each.filter((name) => name !== "issues") : each,
  );
  if (need.foundIn) {
    if (lack)
      return [
        unknown(
          `${by} has code that ${lack}.`,
          "Check whether the step's inputs lead there, or try it with reviewos try.",
        ),
      ];
    if (need.foundIn === "known code") return [];
  }
  if (lack) return [{ topic: "api", message: `${by} ${lack}.`, fix: LOOK_IT_UP }];
  if (doubt) return [unknown(`${by} ${doubt}.`, "Compare it with docs/github-api.md and docs/graphql.md.")];

  const isSure = need.bearer === "job" && !need.foundIn;
  const permissions = need.bearer === "other" ? [] : wanted.map((each) => judgePermission(by, each, token, isSure));
  // Which of its writes a step reaches is not known, but with none allowed it is there for nothing.
  const isWrite = wanted.some((each) => each !== "never" && each.length > 0);
  if (need.foundIn && need.bearer === "job" && isWrite && token.writes) {
    const isAnyAllowed = all.some(
      (other) => other.place === need.place && isCall(other) && isGrantedWrite(other, token, facts),
    );
    const fix =
      "Give the job the permissions that the action's manual names. Those that it may need are among the unknowns.";
    if (!isAnyAllowed)
      permissions.push({
        topic: "permission",
        message: `${by} writes, and the job's token allows none of its writes.`,
        fix,
      });
  }
  return [...permissions, repository ? await judgeRepository(repository, facts) : undefined];
}

function isGrantedWrite(call: Call, { writes }: Token, { served }: Facts): boolean {
  const { wanted = [] } = judgeCall(call, served);
  return wanted.some((each) => each !== "never" && each.some((name) => writes?.includes(name)));
}

function judgePermission(
  by: string,
  wanted: Wanted,
  { writes, isDefault }: Token,
  isSure: boolean,
): Concern | undefined {
  if (wanted === "never") {
    const fix = "Give the step an app's token or a person's, from a secret. See docs/bots.md.";
    if (!isSure) return unknown(`${by} may do what no job's token can.`, fix);
    return { topic: "permission", message: `${by} does what no job's token can.`, fix };
  }
  if (wanted.length === 0 || wanted.some((name) => writes?.includes(name))) return undefined;
  const names = oneOf(wanted.map((name) => `${name}: write`));
  const fix = `Add ${names} to the job's permissions${isDefault ? ", or run: reviewos workflow default-token write" : "."}`;
  if (!writes) return unknown(`${by} needs ${names}, which is up to the workflow that calls this one.`, fix);
  if (!isSure) return unknown(`${by} may need ${names}, which the job's token lacks.`, fix);
  return { topic: "permission", message: `${by} needs ${names}, which the job's token lacks.`, fix };
}

async function judgeRepository(name: string, { newName, hasRepository }: Facts): Promise<Concern | undefined> {
  if (name.toLowerCase() === newName?.toLowerCase() || (await hasRepository(name))) return undefined;
  return {
    topic: "name",
    message: `A step looks for ${name} on this server, which does not have it.`,
    fix: "Import or mirror it, and name it as it is here. To reach GitHub, give gh GH_HOST: github.com, or actions/checkout github-server-url, and a github.com token.",
  };
}
