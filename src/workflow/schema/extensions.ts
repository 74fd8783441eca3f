// The `reviewos:` key of a job. `docs/extensions.md` describes each of its keys.

import * as v from "valibot";
import { isObject } from "../../common/json.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../common/time.ts";
import { quote } from "../../common/words.ts";
import { MOST_REUSE_PATHS, whyNotReusePath } from "../reuse-paths.ts";
import { PluginUses } from "./plugin.ts";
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
  type Read,
  type Shape,
  Text,
  where,
} from "./shapes.ts";
import { whyNotIdentifier } from "./steps.ts";
import { Pattern } from "./triggers.ts";

export const MOST_RETRIES = 5;
export const MOST_COPIES = 100;
export const MOST_ARTIFACT_GLOBS = 20;
const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY };

function whole(lowest: number, highest: number, tooHigh = `Use a number up to ${highest}.`): Shape<number> {
  return where(Amount, (number) => {
    if (Number.isInteger(number) && number >= lowest && number <= highest) return undefined;
    const fix = number > highest ? tooHigh : `Use a whole number, ${lowest} or more.`;
    return [`$key is ${number}, and must be a whole number from ${lowest} to ${highest}`, fix];
  });
}

function flagOr<Output>(other: Shape<Output>): Shape<boolean | Output> {
  return either<boolean | Output>([Flag, other], (input) => (typeof input === "boolean" ? Flag : other));
}

function atLeastOne<Item>(items: Shape<Item[]>): Shape<Item[]> {
  return where(items, (all) => (all.length === 0 ? ["$key is empty", "List at least one, or remove it."] : undefined));
}

function toMilliseconds(duration: string): number {
  const parts = [...duration.matchAll(/(\d+)(\w)/g)];
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNITS[unit] ?? 0), 0);
}

/** In milliseconds. */
const Duration: Shape<number> = named(
  "Duration",
  convert(
    where(Text, (text) => {
      if (/^(\d{1,6}[smhd] ?){1,4}$/.test(text)) return undefined;
      return [`${quote(text)} is not a duration`, "Write one like 30s, 20m, 1h30m or 2d."];
    }),
    toMilliseconds,
  ),
  "Such as `30s`, `20m`, `1h30m` or `2d`.",
);

/** In milliseconds since the epoch. The zone is required, because the server's own is nobody's business. */
const Moment: Shape<number> = convert(
  where(Text, (text) => {
    if (/^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(text) && !Number.isNaN(Date.parse(text))) return undefined;
    return [`${quote(text)} is not a time with a zone`, "Write one like 2030-08-20T10:00:00Z."];
  }),
  Date.parse,
);

const PathInCheckout = where(Name, (path) => {
  if (!/^([/\\~]|[a-z]:)/i.test(path) && !path.split(/[/\\]/).includes("..")) return undefined;
  return [`${quote(path)} leaves the checkout`, 'Write it from the root of the checkout, without "..".'];
});

const ExitStatuses = atLeastOne(oneOrMore(whole(1, 255)));
const SoftFail = named("SoftFail", flagOr(ExitStatuses));
const Skip = flagOr(Name);

const Wait = mappingOr(
  mapping({ "continue-on-failure": v.optional(Flag, false) }),
  convert(
    where(Flag, (isOn) => (isOn ? undefined : ['"wait" cannot be false', "Remove the job if it is not a barrier."])),
    () => ({ "continue-on-failure": false }),
  ),
);

const Field = named(
  "GateField",
  where(
    mapping({
      key: where(Text, whyNotIdentifier),
      label: v.optional(Text),
      type: v.optional(choice(["string", "boolean", "select"]), "string"),
      required: v.optional(Flag, false),
      default: v.optional(AnyScalar),
      options: v.optional(atLeastOne(list(Name))),
    }),
    ({ key, type, options, default: fallback }) => {
      if ((type === "select") !== (options !== undefined)) {
        return [
          `the field ${quote(key)} must have both "type: select" and "options", or neither`,
          "Add the one that is missing.",
        ];
      }
      const allowed = type === "boolean" ? ["true", "false"] : options;
      if (fallback === undefined || !allowed || allowed.includes(String(fallback))) return undefined;
      return [`the default of ${quote(key)} is not a value that it takes`, `Use one of: ${allowed.join(", ")}.`];
    },
  ),
);
export type GateField = Read<typeof Field>;

const Fields = where(list(Field), (fields) => {
  const repeated = fields.find(({ key }, index) => fields.findIndex((other) => other.key === key) < index);
  return repeated && [`two fields have the key ${quote(repeated.key)}`, "Rename one of the two."];
});

const Block = mappingOr(
  mapping({ prompt: v.optional(Name, "Continue?"), fields: v.optional(Fields, []) }),
  convert(Name, (prompt) => ({ prompt, fields: [] as GateField[] })),
);

const AwaitMapping = where(
  mapping({
    duration: v.optional(Duration),
    until: v.optional(Moment),
    event: v.optional(Name),
    timeout: v.optional(Duration),
    "on-timeout": v.optional(choice(["fail", "continue"])),
  }),
  ({ duration, until, event, timeout, "on-timeout": onTimeout }) => {
    const ends = [duration, until, event].filter((end) => end !== undefined).length;
    if (ends === 0) return ["nothing can end this wait", 'Give it an "event", a "duration" or an "until".'];
    if (ends > 1) {
      return [
        "this wait has more than one end",
        'Keep one of "event", "duration" and "until". An event takes a "timeout".',
      ];
    }
    if (timeout !== undefined && !event) return ['only a wait for an "event" has a "timeout"', 'Remove "timeout".'];
    return onTimeout && timeout === undefined
      ? ['"on-timeout" has no "timeout"', "Add one, such as timeout: 1h."]
      : undefined;
  },
);
export type Await = Read<typeof AwaitMapping>;
const Await: Shape<Await> = mappingOr(
  AwaitMapping,
  convert(Duration, (duration) => ({ duration })),
);

const TriggerMapping = named(
  "Trigger",
  mapping({
    workflow: Name,
    repository: v.optional(
      where(Name, (name) =>
        /^[^/]+\/[^/]+$/.test(name) ? undefined : [`${quote(name)} is not a repository`, "Write owner/name."],
      ),
    ),
    ref: v.optional(Name),
    commit: v.optional(Name),
    inputs: v.optional(dictionary(AnyScalar)),
    env: v.optional(dictionary(Text)),
    metadata: v.optional(dictionary(Text)),
    await: v.optional(Flag),
  }),
);
export type TriggerDefinition = Read<typeof TriggerMapping>;
const Trigger: Shape<TriggerDefinition> = mappingOr(
  TriggerMapping,
  convert(Name, (workflow) => ({ workflow })),
);

const Retries = whole(
  0,
  MOST_RETRIES,
  `Ask for ${MOST_RETRIES} retries at most: a job that fails more often is broken, not flaky.`,
);
const RetryMapping = named(
  "Retry",
  where(
    mapping({
      attempts: v.optional(Retries),
      "exit-status": v.optional(ExitStatuses),
      timeout: v.optional(Flag),
      "lost-runner": v.optional(Flag),
      delay: v.optional(Duration),
      backoff: v.optional(choice(["constant", "linear", "exponential"])),
      manual: v.optional(flagOr(Name)),
    }),
    ({ attempts, manual, "lost-runner": lostRunner, ...automatic }) => {
      const asksForNone = Object.keys(automatic).length === 0 && (manual ?? lostRunner) !== undefined;
      if (attempts !== undefined || asksForNone) return undefined;
      return ['"retry" has no limit', `Add "attempts", from 1 to ${MOST_RETRIES}.`];
    },
  ),
);
export type Retry = Read<typeof RetryMapping>;
const Retry: Shape<Retry> = mappingOr(
  RetryMapping,
  convert(Retries, (attempts) => ({ attempts })),
);

const Selector = where(Name, (text) => {
  return /^[^=]+=./.test(text)
    ? undefined
    : [`${quote(text)} is not key=value`, 'Write one like gpu=a100. A label goes in "runs-on".'];
});
const Agents: Shape<Record<string, string>> = mappingOr(
  dictionary(Name),
  convert(atLeastOne(oneOrMore(Selector)), (all) =>
    Object.fromEntries(all.map((text) => text.split(/=(.*)/s).slice(0, 2))),
  ),
);

const Checkout = flagOr(
  mapping({
    depth: v.optional(whole(0, 1_000_000)),
    sparse: v.optional(atLeastOne(oneOrMore(PathInCheckout))),
    submodules: v.optional(flagOr(choice(["recursive"]))),
    lfs: v.optional(Flag),
  }),
);

const ReusePath = where(Name, (path) => {
  const fault = whyNotReusePath(path);
  return fault ? [`${quote(path)} ${fault}`, "Write a file, a folder or a glob, such as src/**/*.ts."] : undefined;
});
const ReusePaths = where(atLeastOne(oneOrMore(ReusePath)), (paths) => {
  if (paths.length > MOST_REUSE_PATHS) return [`$key has over ${MOST_REUSE_PATHS} paths`, "Use fewer, wider ones."];
  return paths.every((path) => path.startsWith("!"))
    ? ["$key only leaves files out", 'Add "**" to begin with all of them.']
    : undefined;
});
const Reuse = flagOr(mapping({ paths: ReusePaths }));

const Adjustment = mapping({
  with: where(dictionary(Anything), (values) => {
    return Object.keys(values).length === 0
      ? ['"with" names no combination', "Name one, as in with: { node: 24 }."]
      : undefined;
  }),
  skip: v.optional(Skip),
  "soft-fail": v.optional(SoftFail),
});

const User = where(Name, (name) => {
  return /^@?[\w-]+$/.test(name)
    ? undefined
    : [`${quote(name)} is not a user's name`, "Name a user of this instance, not an address."];
});
const Recipient = mappingOr(
  mapping({ user: User, if: v.optional(choice(["always", "failure", "success"]), "always") }),
  convert(User, (user) => ({ user, if: "always" as const })),
);

const ArtifactPaths = where(atLeastOne(oneOrMore(PathInCheckout)), (globs) => {
  return globs.length > MOST_ARTIFACT_GLOBS
    ? [`$key has over ${MOST_ARTIFACT_GLOBS} globs`, "Use fewer, wider ones."]
    : undefined;
});

export const EXTENSION_KEYS = {
  wait: v.optional(Wait),
  block: v.optional(Block),
  await: v.optional(Await),
  trigger: v.optional(Trigger),
  "if-changed": v.optional(atLeastOne(oneOrMore(Pattern))),
  branches: v.optional(atLeastOne(oneOrMore(Pattern))),
  skip: v.optional(Skip),
  adjustments: v.optional(list(Adjustment)),
  "allow-dependency-failure": v.optional(Flag),
  retry: v.optional(Retry),
  "soft-fail": v.optional(SoftFail),
  "cancel-on-build-failing": v.optional(Flag),
  priority: v.optional(whole(-1_000_000, 1_000_000)),
  agents: v.optional(Agents),
  parallelism: v.optional(whole(1, MOST_COPIES)),
  "concurrency-group": v.optional(Name),
  concurrency: v.optional(whole(1, 10_000)),
  "concurrency-method": v.optional(choice(["ordered", "eager"])),
  secrets: v.optional(list(Name)),
  reuse: v.optional(Reuse),
  checkout: v.optional(Checkout),
  "artifact-paths": v.optional(ArtifactPaths),
  group: v.optional(Name),
  notify: v.optional(oneOrMore(Recipient)),
  plugins: v.optional(PluginUses),
};

export const Extensions = named("Extensions", mapping(EXTENSION_KEYS));
export type Extensions = Read<typeof Extensions>;

export const WorkflowExtensions = mapping({ intermediate: v.optional(choice(["run", "skip", "cancel"])) });

/** The keys that make a job one that the server settles by itself, with no runner. */
export const CONTROL_KINDS = ["wait", "block", "await", "trigger"] as const;
export type JobKind = "steps" | "call" | (typeof CONTROL_KINDS)[number];

/** Works on a job as written too. */
export function kindOf(job: { uses?: unknown; reviewos?: unknown }): JobKind {
  const { reviewos } = job;
  const control = CONTROL_KINDS.find((kind) => isObject(reviewos) && reviewos[kind] !== undefined);
  return control ?? (job.uses === undefined ? "steps" : "call");
}
