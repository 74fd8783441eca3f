// `plugin.yml`, and a job's `reviewos.plugins`.
import * as v from "valibot";
import type { Json } from "../../common/json.ts";
import { quote } from "../../common/words.ts";
import { JOB_STAGES, MACHINE_STAGES } from "../hooks.ts";
import { parsePluginReference, whyNotValue } from "../plugins.ts";
import {
  Anything,
  choice,
  convert,
  dictionary,
  Flag,
  list,
  mapping,
  mappingOr,
  Name,
  oneOrMore,
  type Read,
  type Shape,
  Text,
  where,
} from "./shapes.ts";

const MOST_PLUGINS = 20;

export const CAPABILITIES = ["docker-socket", "host-network"] as const;
export type Capability = (typeof CAPABILITIES)[number];

const Parameter = where(
  mapping({
    type: v.optional(choice(["string", "number", "boolean", "list", "secret"]), "string"),
    description: v.optional(Text),
    required: v.optional(Flag, false),
    default: v.optional(Anything),
    enum: v.optional(list(Text)),
  }),
  (parameter) => {
    const fault = parameter.default === undefined ? undefined : whyNotValue(parameter, parameter.default);
    return fault ? [`the default of $key ${fault}`, "Change the default, or the type."] : undefined;
  },
);
export type Parameter = Read<typeof Parameter>;

const Stage = where(choice(JOB_STAGES), (stage) => {
  if (!MACHINE_STAGES.includes(stage)) return undefined;
  return [`the ${quote(stage)} hook is the machine's alone`, "Put it in the runner's --hooks folder."];
});

export const PluginManifest = mapping({
  name: where(Name, (name) => {
    return /^[a-z][\w-]*$/i.test(name)
      ? undefined
      : [`${quote(name)} is not a plugin's name`, "Use letters, digits and hyphens."];
  }),
  description: v.optional(Text),
  hooks: convert(oneOrMore(Stage), (stages) => [...new Set(stages)]),
  parameters: v.optional(dictionary(Parameter), {}),
  requires: v.optional(oneOrMore(choice(CAPABILITIES)), []),
});
export type PluginManifest = Read<typeof PluginManifest>;

export type PluginUse = { reference: string; parameters: Record<string, Json> };

const WrittenUse: Shape<PluginUse> = mappingOr(
  convert(
    where(dictionary(dictionary(Anything)), (entry) => {
      if (Object.keys(entry).length === 1) return undefined;
      return ['an entry of "plugins" names one plugin', "Indent its parameters under its name."];
    }),
    (entry) => Object.entries(entry).map(([reference, parameters]) => ({ reference, parameters }))[0] as PluginUse,
  ),
  convert(Name, (reference) => ({ reference, parameters: {} })),
);

const Use = where(WrittenUse, ({ reference }) => {
  if (parsePluginReference(reference)) return undefined;
  return [
    `${quote(reference)} does not name a plugin`,
    "Write owner/name#v1, ./.reviewos/plugins/name, or a built-in one's name.",
  ];
});

export const PluginUses: Shape<PluginUse[]> = where(list(Use), (uses) => {
  return uses.length > MOST_PLUGINS ? [`$key has over ${MOST_PLUGINS} entries`, "Use fewer."] : undefined;
});
