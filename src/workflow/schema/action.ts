import * as v from "valibot";
import { isObject } from "../../common/json.ts";
import { choice, convert, dictionary, list, Name, openMapping, type Read, type Shape, Text, Texts } from "./shapes.ts";
import { Step } from "./steps.ts";

const NODE_VERSIONS = ["node12", "node16", "node20", "node24"] as const;
const Using = v.pipe(
  convert(Text, (using): unknown => using.toLowerCase()),
  choice([...NODE_VERSIONS, "composite", "docker"]),
);

const STAGE_CONDITIONS = { "pre-if": v.optional(Text, "always()"), "post-if": v.optional(Text, "always()") };

const NodeRuns = openMapping({
  using: Using as Shape<(typeof NODE_VERSIONS)[number]>,
  main: Name,
  pre: v.optional(Text),
  post: v.optional(Text),
  ...STAGE_CONDITIONS,
});
const CompositeRuns = openMapping({ using: Using as Shape<"composite">, steps: list(Step) });
const DockerRuns = openMapping({
  using: Using as Shape<"docker">,
  image: Name,
  entrypoint: v.optional(Text),
  "pre-entrypoint": v.optional(Text),
  "post-entrypoint": v.optional(Text),
  args: v.optional(list(Text)),
  env: v.optional(Texts),
  ...STAGE_CONDITIONS,
});

export type NodeRuns = Read<typeof NodeRuns>;
export type DockerRuns = Read<typeof DockerRuns>;
type Runs = NodeRuns | Read<typeof CompositeRuns> | DockerRuns;

const Runs = v.lazy((input): Shape<Runs> => {
  const using = isObject(input) ? String(input.using).toLowerCase() : "";
  if (using === "composite") return CompositeRuns;
  return using === "docker" ? DockerRuns : NodeRuns;
});

export const Action = openMapping({
  name: v.optional(Text),
  inputs: v.optional(dictionary(openMapping({ default: v.optional(Text), deprecationMessage: v.optional(Text) })), {}),
  outputs: v.optional(dictionary(openMapping({ value: v.optional(Text) })), {}),
  runs: Runs,
});

export type Action = Read<typeof Action>;
