// The forms that Buildkite allows for each attribute's value, each read into one.
import * as v from "valibot";
import { Pairs, Whole, YesOrNo } from "../../common/fields.ts";
import { isObject } from "../../common/json.ts";
import { ONLY_DIMENSION } from "./variables.ts";

type Shape<Output> = v.GenericSchema<unknown, Output>;

/** Rewrites a short form as the long one before checking it. */
function widened<Long extends v.GenericSchema>(
  widen: (input: unknown) => unknown,
  long: Long,
): Shape<v.InferOutput<Long>> {
  return v.pipe(v.unknown(), v.transform(widen), long);
}

function listOf<Item extends v.GenericSchema>(item: Item): Shape<v.InferOutput<Item>[]> {
  return widened((input) => [input ?? []].flat(10), v.array(item));
}

function under(key: string): (input: unknown) => unknown {
  return (input) => (isObject(input) ? input : { [key]: input });
}

export const Text = v.pipe(
  v.union([v.string(), v.number(), v.boolean(), v.null()], "must be text"),
  v.transform((value) => String(value ?? "")),
);

export const Texts = listOf(Text);

export const Table = widened(
  (input) => {
    return Array.isArray(input) && v.is(Pairs, input) ? v.parse(Pairs, input) : (input ?? {});
  },
  v.record(v.string(), Text),
);

export const Secrets = widened((input) => {
  return Array.isArray(input) ? Object.fromEntries(input.map((name) => [name, name])) : input;
}, Table);

export const Skip = widened((input) => (input === "false" ? false : (input ?? false)), v.union([v.boolean(), Text]));

export const Plugins = v.pipe(
  listOf(v.union([v.string(), v.record(v.string(), v.unknown())], "must be a plugin's name")),
  v.transform((plugins) => plugins.flatMap((plugin) => (typeof plugin === "string" ? plugin : Object.keys(plugin)))),
);

export const Dependencies = listOf(
  widened(under("step"), v.object({ step: Text, allow_failure: v.optional(YesOrNo, false) })),
);

export const Changes = widened(
  under("include"),
  v.object({ include: v.optional(Texts, "**"), exclude: v.optional(Texts, []) }),
);

const ExitStatuses = v.optional(
  listOf(v.union([v.literal("*"), v.literal(-1), Whole], 'must be a number or "*"')),
  "*",
);

export const SoftFail = v.union([YesOrNo, listOf(v.object({ exit_status: ExitStatuses }))]);

const RetryRule = v.object({
  exit_status: ExitStatuses,
  limit: v.optional(Whole, 2),
  signal: v.optional(Text),
  signal_reason: v.optional(Text),
});

const ManualRetry = v.object({
  allowed: v.optional(YesOrNo, true),
  permit_on_passed: v.optional(YesOrNo, true),
  reason: v.optional(Text),
});

function switchAsRules(input: unknown): unknown {
  if (!v.is(YesOrNo, input)) return input;
  return v.parse(YesOrNo, input) ? [{}] : [];
}

export const Retry = v.object({
  automatic: v.optional(widened(switchAsRules, listOf(RetryRule)), false),
  manual: v.optional(widened(under("allowed"), ManualRetry), true),
});

const Adjustment = v.object({
  with: widened((input) => (isObject(input) ? input : { [ONLY_DIMENSION]: [input].flat()[0] }), Table),
  skip: v.optional(Skip, false),
  soft_fail: v.optional(SoftFail, false),
});

export const Matrix = widened(
  under("setup"),
  v.object({
    setup: widened(under(ONLY_DIMENSION), v.record(v.string(), Texts)),
    adjustments: v.optional(listOf(Adjustment), []),
  }),
);

export const Fields = listOf(
  v.object({
    key: Text,
    text: v.optional(Text),
    select: v.optional(Text),
    options: v.optional(listOf(widened(under("value"), v.object({ value: Text })))),
    required: v.optional(YesOrNo, true),
    default: v.optional(Texts, []),
    multiple: v.optional(YesOrNo, false),
    format: v.optional(Text),
  }),
);

export const Build = v.object({
  branch: v.optional(Text),
  commit: v.optional(Text),
  message: v.optional(Text),
  env: v.optional(Table),
  meta_data: v.optional(Table),
});
