// What becomes of each of Buildkite's attributes. The importer and docs/from-buildkite.md both come from this table.
import * as v from "valibot";
import { Numeric, Positive, YesOrNo } from "../../common/fields.ts";
import type { Json } from "../../common/json.ts";
import { validate } from "../../common/validate.ts";
import type { Draft, Fate } from "./draft.ts";
import type { Kind } from "./pipeline.ts";
import * as shapes from "./shapes.ts";
import * as translate from "./translators.ts";
import { fillIn } from "./variables.ts";

type Translator = (value: Json | undefined, draft: Draft) => void;

export type Attribute = {
  names: string[];
  /** Where it may stand. On a pipeline or a group it passes to those of its steps that may have it. */
  on: Kind[];
  /** At best. A particular value may fare worse. */
  fate: Fate;
  note: string;
  translate?: Translator;
};

function reading<Shape extends v.GenericSchema>(
  shape: Shape,
  write: (value: v.InferOutput<Shape>, draft: Draft) => void,
): Translator {
  return (value, draft) => write(validate(shape, value), draft);
}

/** For an attribute that is one key under `reviewos`. False is the same as leaving it out. */
function extension(key: string, shape: v.GenericSchema<unknown, Json | undefined>): Translator {
  return reading(shape, (value, draft) => {
    if (value !== false && value !== "") draft.extensions[key] = value;
  });
}

function jobKey(key: string, shape: v.GenericSchema<unknown, string | number>): Translator {
  return reading(shape, (value, draft) => {
    draft.job[key] = typeof value === "string" ? fillIn(value, draft) : value;
  });
}

const GATES: Kind[] = ["block", "input"];
const STEPS: Kind[] = ["command", "wait", ...GATES, "trigger", "group"];
const COMMAND: Kind[] = ["command"];
const WITH_DEFAULT: Kind[] = ["pipeline", "command"];
const NAMING = reading(shapes.Text, translate.label);

/** In the order in which they are translated. */
export const ATTRIBUTES: Attribute[] = [
  {
    names: ["env"],
    on: WITH_DEFAULT,
    fate: "translated",
    note: "`env`, on the workflow or the job.",
    translate: reading(shapes.Table, translate.env),
  },
  {
    names: ["secrets"],
    on: WITH_DEFAULT,
    fate: "changed in meaning",
    note: "`env` that reads `secrets`. The values do not come across.",
    translate: reading(shapes.Secrets, translate.secrets),
  },
  {
    names: ["command", "commands", "script"],
    on: COMMAND,
    fate: "translated",
    note: "One `run` step. `$$` becomes `$`, and the shell fills in every variable.",
    translate: reading(shapes.Texts, translate.commands),
  },
  {
    names: ["wait", "waiter"],
    on: ["wait"],
    fate: "translated",
    note: "A job that needs the steps before it. The steps between two of them stay parallel.",
    translate: NAMING,
  },
  {
    names: ["block", "manual", "input"],
    on: GATES,
    fate: "translated",
    note: "A job with `reviewos.block`. A `block` orders the steps around it as a `wait` does, and an `input` does not.",
    translate: NAMING,
  },
  {
    names: ["group"],
    on: ["group"],
    fate: "translated",
    note: "`reviewos.group` on each of its jobs, which also get its conditions and needs.",
    translate: NAMING,
  },
  {
    names: ["trigger"],
    on: ["trigger"],
    fate: "changed in meaning",
    note: "`reviewos.trigger` of SLUG.yml in this repository, at this commit. For another repository's, add `repository`.",
    translate: reading(shapes.Text, (slug, draft) => {
      draft.label = slug;
      draft.extend("trigger", { workflow: `${fillIn(slug, draft)}.yml`, await: true });
    }),
  },
  { names: ["label", "name"], on: STEPS, fate: "translated", note: "`name`, without emoji codes.", translate: NAMING },
  {
    names: ["key", "id", "identifier"],
    on: STEPS,
    fate: "translated",
    note: "The job's id.",
    translate: reading(shapes.Text, (key, draft) => {
      draft.key = key;
    }),
  },
  {
    names: ["depends_on"],
    on: STEPS,
    fate: "translated",
    note: "`needs`. Where one of them may be skipped, an `if` lets the job run all the same.",
    translate: reading(shapes.Dependencies, translate.dependsOn),
  },
  {
    names: ["allow_dependency_failure", "continue_on_failure"],
    on: STEPS,
    fate: "translated",
    note: "`reviewos.allow-dependency-failure`.",
    translate: extension("allow-dependency-failure", YesOrNo),
  },
  {
    names: ["if"],
    on: STEPS,
    fate: "changed in meaning",
    note: "`if`, which compares text without regard to case.",
    translate: reading(shapes.Text, translate.condition),
  },
  {
    names: ["branches"],
    on: STEPS,
    fate: "translated",
    note: "`reviewos.branches`, which matches branches and never tags.",
    translate: reading(shapes.Texts, translate.branches),
  },
  {
    names: ["if_changed"],
    on: ["command", "trigger", "group"],
    fate: "changed in meaning",
    note: "`reviewos.if-changed`, which on a push looks at what that push changed, not at the whole branch.",
    translate: reading(shapes.Changes, translate.ifChanged),
  },
  {
    names: ["skip"],
    on: STEPS,
    fate: "translated",
    note: "`reviewos.skip`.",
    translate: extension("skip", shapes.Skip),
  },
  {
    names: ["agents"],
    on: WITH_DEFAULT,
    fate: "translated",
    note: "`queue` is the label in `runs-on`, by default `self-hosted`. The others are tags in `reviewos.agents`.",
    translate: reading(shapes.Table, translate.agents),
  },
  {
    names: ["image"],
    on: WITH_DEFAULT,
    fate: "changed in meaning",
    note: "`container`, which needs a runner that has a container engine.",
    translate: jobKey("container", shapes.Text),
  },
  {
    names: ["timeout_in_minutes"],
    on: COMMAND,
    fate: "translated",
    note: "`timeout-minutes`. Without it a job has six hours.",
    translate: jobKey("timeout-minutes", Numeric),
  },
  {
    names: ["matrix"],
    on: ["command", "trigger"],
    fate: "translated",
    note: "`strategy.matrix` with `fail-fast: false`, and `reviewos.adjustments`.",
    translate: reading(shapes.Matrix, translate.matrix),
  },
  {
    names: ["parallelism"],
    on: COMMAND,
    fate: "translated",
    note: "`reviewos.parallelism`, with `BUILDKITE_PARALLEL_JOB` and its count still set.",
    translate: reading(Positive, translate.parallelism),
  },
  {
    names: ["soft_fail"],
    on: ["command", "trigger"],
    fate: "translated",
    note: "`reviewos.soft-fail`.",
    translate: extension("soft-fail", v.pipe(shapes.SoftFail, v.transform(translate.toleratedStatuses))),
  },
  {
    names: ["retry"],
    on: COMMAND,
    fate: "translated",
    note: "`reviewos.retry`, which has one limit, of five at most. A job whose runner is lost is always queued again.",
    translate: reading(shapes.Retry, translate.retry),
  },
  {
    names: ["artifact_paths"],
    on: COMMAND,
    fate: "translated",
    note: "`reviewos.artifact-paths`. An artifact is named after its path, with `-` for `/`.",
    translate: reading(shapes.Texts, translate.artifactPaths),
  },
  {
    names: ["concurrency_group"],
    on: COMMAND,
    fate: "changed in meaning",
    note: "`reviewos.concurrency-group`, which is shared within a repository and not across an organisation.",
    translate: reading(shapes.Text, (name, draft) => {
      draft.extensions["concurrency-group"] = fillIn(name, draft);
    }),
  },
  {
    names: ["concurrency"],
    on: COMMAND,
    fate: "translated",
    note: "`reviewos.concurrency`.",
    translate: extension("concurrency", Positive),
  },
  {
    names: ["concurrency_method"],
    on: COMMAND,
    fate: "translated",
    note: "`reviewos.concurrency-method`.",
    translate: extension("concurrency-method", v.picklist(["ordered", "eager"])),
  },
  {
    names: ["priority"],
    on: WITH_DEFAULT,
    fate: "translated",
    note: "`reviewos.priority`.",
    translate: extension("priority", Numeric),
  },
  {
    names: ["cancel_on_build_failing"],
    on: COMMAND,
    fate: "translated",
    note: "`reviewos.cancel-on-build-failing`.",
    translate: extension("cancel-on-build-failing", YesOrNo),
  },
  {
    names: ["prompt"],
    on: GATES,
    fate: "translated",
    note: "The gate's `prompt`.",
    translate: reading(shapes.Text, (prompt, draft) => draft.extend("block", { prompt: fillIn(prompt, draft) })),
  },
  {
    names: ["fields"],
    on: GATES,
    fate: "changed in meaning",
    note: "The gate's `fields`, without hints. An answer is `needs.GATE.outputs.KEY`, and no longer meta-data.",
    translate: reading(shapes.Fields, translate.fields),
  },
  {
    names: ["async"],
    on: ["trigger"],
    fate: "translated",
    note: "The opposite of the trigger's `await`.",
    translate: reading(YesOrNo, (isAsync, draft) => draft.extend("trigger", { await: !isAsync })),
  },
  {
    names: ["build"],
    on: ["trigger"],
    fate: "translated",
    note: "The trigger's `ref`, `commit`, `env` and `metadata`.",
    translate: reading(shapes.Build, translate.triggeredBuild),
  },
  { names: ["dag"], on: ["pipeline"], fate: "translated", note: "Nothing: a run is always a graph." },
  {
    names: ["plugins"],
    on: COMMAND,
    fate: "no equivalent",
    note: "Buildkite's plugins do not run here. Make each a step, a runner hook or a plugin of ours.",
    translate: reading(shapes.Plugins, (names, draft) => {
      draft.plugins.push(...names);
      draft.loses(`Left out: ${names.join(", ")}.`);
    }),
  },
  {
    names: ["notify"],
    on: ["pipeline", ...STEPS],
    fate: "no equivalent",
    note: "Every job is already a check. Add a webhook for chat, or name users in `reviewos.notify`.",
  },
  {
    names: ["cache"],
    on: WITH_DEFAULT,
    fate: "no equivalent",
    note: "There are no cache volumes. Use `actions/cache`.",
  },
  {
    names: ["allowed_teams"],
    on: GATES,
    fate: "no equivalent",
    note: "Anybody with write access can open a gate. To name who may, give the job after it an `environment` with reviewers.",
  },
  { names: ["blocked_state"], on: GATES, fate: "no equivalent", note: "A run that is held by a gate is `waiting`." },
  { names: ["signature"], on: COMMAND, fate: "no equivalent", note: "The server signs every job itself." },
];
