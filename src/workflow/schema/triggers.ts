import * as v from "valibot";
import { isObject } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import { whyNotCron, whyNotTimezone } from "../cron.ts";
import { whyNotPattern } from "../patterns.ts";
import { EVENTS } from "./events.ts";
import {
  AnyScalar,
  choice,
  convert,
  dictionary,
  either,
  Flag,
  list,
  mapping,
  Name,
  named,
  oneOrMore,
  openMapping,
  type Read,
  type Shape,
  Text,
  where,
} from "./shapes.ts";

export const Pattern: Shape<string> = where(Name, (pattern) => {
  const fault = whyNotPattern(pattern);
  return fault
    ? [`${quote(pattern)} is not a valid pattern: ${fault}`, "Put \\ before a literal [, ? or +."]
    : undefined;
});
const Patterns = v.optional(oneOrMore(Pattern));
const Names = v.optional(oneOrMore(Name));

const Filters = named(
  "Filters",
  openMapping({
    types: Names,
    workflows: Names,
    branches: Patterns,
    "branches-ignore": Patterns,
    tags: Patterns,
    "tags-ignore": Patterns,
    paths: Patterns,
    "paths-ignore": Patterns,
  }),
);
export type Filters = Read<typeof Filters>;

const INPUT_KEYS = {
  description: v.optional(Text),
  required: v.optional(Flag),
  default: v.optional(AnyScalar),
};

const DispatchInput = openMapping({
  ...INPUT_KEYS,
  required: v.optional(convert(Text, (text) => text === "true")),
  type: v.optional(choice(["string", "boolean", "number", "choice", "environment"]), "string"),
  options: v.optional(list(Text)),
});
export type InputDeclaration = Read<typeof DispatchInput>;

const Call = mapping({
  inputs: v.optional(dictionary(mapping({ ...INPUT_KEYS, type: choice(["string", "boolean", "number"]) })), {}),
  secrets: v.optional(dictionary(mapping({ description: v.optional(Text), required: v.optional(Flag) })), {}),
  outputs: v.optional(dictionary(mapping({ description: v.optional(Text), value: Text })), {}),
});
export type CallInterface = Read<typeof Call>;

const Schedule = mapping({ cron: where(Name, whyNotCron), timezone: v.optional(where(Name, whyNotTimezone)) });
export type Schedule = Read<typeof Schedule>;

const Dispatch = openMapping({ inputs: v.optional(dictionary(DispatchInput), {}) });

export type Triggers = {
  /** Every event that the workflow names, with its filters. */
  events: Record<string, Filters>;
  schedules: Schedule[];
  dispatchInputs: Record<string, InputDeclaration>;
  call?: CallInterface;
};

const EVENT_SHAPES: v.ObjectEntries = {
  ...Object.fromEntries(Object.keys(EVENTS).map((name) => [name, v.optional(Filters)])),
  schedule: v.optional(list(Schedule)),
  workflow_call: v.optional(Call),
  workflow_dispatch: v.optional(Dispatch),
};

const EventMap = convert(named("Triggers", mapping(EVENT_SHAPES)), (on): Triggers => {
  return {
    events: { ...(on as Record<string, Filters>), ...(on.schedule ? { schedule: {} } : {}) },
    schedules: (on.schedule as Schedule[] | undefined) ?? [],
    dispatchInputs: (on.workflow_dispatch as Read<typeof Dispatch> | undefined)?.inputs ?? {},
    call: on.workflow_call as CallInterface | undefined,
  };
});

const EventList = v.pipe(
  oneOrMore(named("Event", choice(Object.keys(EVENTS)))),
  v.transform((names) => Object.fromEntries(names.map((name) => [name, name === "schedule" ? [] : {}])) as unknown),
  EventMap,
);

export const On: Shape<Triggers> = where(
  either([EventMap, EventList], (input) => (isObject(input) ? EventMap : EventList)),
  ({ events }) => (Object.keys(events).length === 0 ? ['"on" names no event', "Write on: push."] : undefined),
);
