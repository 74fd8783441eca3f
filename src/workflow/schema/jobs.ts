import * as v from "valibot";
import { isObject, type Json } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import { parseWorkflowReference } from "../references.ts";
import { Extensions, kindOf } from "./extensions.ts";
import {
  Amount,
  AnyScalar,
  Anything,
  choice,
  convert,
  dictionary,
  either,
  Flag,
  list,
  mapping,
  mappingOr,
  Name,
  named,
  oneOrMore,
  orExpression,
  type Read,
  type Shape,
  Text,
  Texts,
  where,
} from "./shapes.ts";
import { Shell, Step } from "./steps.ts";

export const PERMISSION_NAMES = [
  ...["actions", "artifact-metadata", "attestations", "checks", "code-quality", "contents", "copilot-requests"],
  ...["deployments", "discussions", "drives", "id-token", "issues", "models", "packages", "pages", "pull-requests"],
  ...["repository-projects", "security-events", "statuses", "vulnerability-alerts"],
];

export type PermissionLevel = "read" | "write" | "none";
export type Permissions = "read-all" | "write-all" | Record<string, PermissionLevel | undefined>;

const PermissionLevel = v.optional(choice(["read", "write", "none"]));
export const Permissions: Shape<Permissions> = named(
  "Permissions",
  mappingOr(
    mapping(Object.fromEntries(PERMISSION_NAMES.map((name) => [name, PermissionLevel]))),
    choice(["read-all", "write-all"]),
  ),
);

const ConcurrencyMapping = where(
  mapping({
    group: Name,
    "cancel-in-progress": v.optional(orExpression(Flag)),
    queue: v.optional(orExpression(choice(["single", "max"]))),
  }),
  (concurrency) => {
    if (concurrency.queue !== "max" || concurrency["cancel-in-progress"] !== true) return undefined;
    return ['"queue: max" cannot be combined with "cancel-in-progress: true"', "Remove one of the two."];
  },
);
export const Concurrency = named("Concurrency", mappingOr(ConcurrencyMapping, Text));
export type Concurrency = Read<typeof Concurrency>;

export const Defaults = named(
  "Defaults",
  mapping({
    run: v.optional(mapping({ shell: v.optional(Shell), "working-directory": v.optional(Text) })),
  }),
);
export type Defaults = Read<typeof Defaults>;

const Matrix: Shape<Json> = dictionary(orExpression(list(Anything)));
const Strategy = named(
  "Strategy",
  mapping({
    matrix: v.optional(orExpression(Matrix)),
    "fail-fast": v.optional(orExpression(Flag)),
    "max-parallel": v.optional(orExpression(Amount)),
  }),
);

const Labels = oneOrMore(Name);
const RunsOn = mappingOr(
  mapping({ group: v.optional(Name), labels: v.optional(Labels) }),
  where(Labels, (labels) => (labels.length === 0 ? ["$key is empty", "Write runs-on: ubuntu-latest."] : undefined)),
);

const CONTAINER_KEYS = {
  image: v.optional(Text),
  options: v.optional(Text),
  env: v.optional(Texts),
  ports: v.optional(orExpression(list(Name))),
  volumes: v.optional(orExpression(list(Name))),
  credentials: v.optional(orExpression(mapping({ username: v.optional(Text), password: v.optional(Text) }))),
};
const Container = mappingOr(named("Container", mapping(CONTAINER_KEYS)), Text);
const Service = mappingOr(
  named("Service", mapping({ ...CONTAINER_KEYS, entrypoint: v.optional(Text), command: v.optional(Text) })),
  Text,
);

const EnvironmentMapping = mapping({ name: Text, url: v.optional(Text), deployment: v.optional(orExpression(Flag)) });
const Environment: Shape<Read<typeof EnvironmentMapping>> = mappingOr(
  EnvironmentMapping,
  convert(Text, (name) => ({ name })),
);

const Snapshot = mappingOr(mapping({ "image-name": Name, if: v.optional(Text), version: v.optional(Name) }), Name);

const CONTROL_KEYS = {
  name: v.optional(Text),
  needs: v.optional(oneOrMore(Name), []),
  if: v.optional(Text),
  reviewos: v.optional(Extensions),
};

const COMMON_KEYS = {
  ...CONTROL_KEYS,
  strategy: v.optional(orExpression(Strategy)),
  permissions: v.optional(Permissions),
  concurrency: v.optional(Concurrency),
};

const StepsJob = named(
  "StepsJob",
  mapping({
    ...COMMON_KEYS,
    "runs-on": RunsOn,
    steps: where(list(Step), (steps) => (steps.length === 0 ? ["the job has no steps", "Add a step."] : undefined)),
    env: v.optional(Texts),
    defaults: v.optional(Defaults),
    outputs: v.optional(dictionary(Text)),
    environment: v.optional(Environment),
    container: v.optional(Container),
    services: v.optional(orExpression(dictionary(Service))),
    snapshot: v.optional(Snapshot),
    "continue-on-error": v.optional(orExpression(Flag)),
    "timeout-minutes": v.optional(orExpression(Amount)),
    "cancel-timeout-minutes": v.optional(orExpression(Amount)),
  }),
);

const CalledWorkflow = where(Name, (uses) => {
  if (parseWorkflowReference(uses)) return undefined;
  const fix = "Write ./.github/workflows/file.yml or owner/name/.github/workflows/file.yml@ref.";
  return [`${quote(uses)} does not name a workflow file`, fix];
});

const CallJob = named(
  "CallJob",
  mapping({
    ...COMMON_KEYS,
    uses: CalledWorkflow,
    with: v.optional(dictionary(AnyScalar)),
    secrets: v.optional(mappingOr(dictionary(Text), choice(["inherit"]))),
  }),
);

export type StepsJob = Read<typeof StepsJob>;
export type CallJob = Read<typeof CallJob>;
/** A barrier, a gate, a wait or a trigger. Only a trigger may have a matrix, and none has a token. */
export type ControlJob = Read<typeof PlainControlJob> &
  Partial<Pick<CallJob, "strategy" | "concurrency" | "permissions">>;
export type JobDefinition = StepsJob | CallJob | ControlJob;

const PlainControlJob = mapping(CONTROL_KEYS);
const TriggerJob = named(
  "ControlJob",
  mapping({ ...CONTROL_KEYS, strategy: COMMON_KEYS.strategy, concurrency: COMMON_KEYS.concurrency }),
);

const JOB_KINDS = [StepsJob, CallJob, TriggerJob];

export const Job: Shape<JobDefinition> = named(
  "Job",
  either(JOB_KINDS, (input): Shape<JobDefinition> => {
    const kind = kindOf(isObject(input) ? input : {});
    if (kind === "steps") return StepsJob;
    if (kind === "call") return CallJob;
    return kind === "trigger" ? TriggerJob : PlainControlJob;
  }),
);
