// Writes src/sdk/index.d.ts from the shapes that the parser uses. A shape that has a title becomes a type of that name.
import { join } from "node:path";
import { NEVER_SENT, PERMISSIONS_WITH_A_SCOPE } from "../../src/workflow/conformance.ts";
import { CONTROL_KINDS } from "../../src/workflow/schema/extensions.ts";
import { workflowJsonSchema } from "../../src/workflow/schema/json-schema.ts";
import { PROJECT } from "./shell.ts";

const HEAD = `// A workflow as it is written in YAML: the same keys, with the same meanings.
// \`npm run docs\` writes this file from src/workflow/schema.

/** Text that holds \`\${{ }}\`, where the key otherwise takes something other than text. */
export type Expression = \`\${string}\\\${{\${string}}}\${string}\`;

type Scalar = string | number | boolean;`;

/** Programs may import these names, which belong to no one shape. */
const ALIASES = `export type Values = Record<string, Scalar>;
export type OneOrMore<Item> = Item | readonly Item[];
export type Input = { description?: string; required?: boolean; default?: Scalar };
export type InputType = "string" | "boolean" | "number";
export type Permission = ${literals(PERMISSIONS_WITH_A_SCOPE)};
export type StepKeys = Pick<RunStep, "id" | "name" | "continue-on-error">;
export type WorkKeys = Omit<UsesStep, "uses" | "with" | "run">;
export type JobKeys = Omit<ControlJob, "reviewos" | "steps">;`;

const FUNCTIONS = `export type WorkflowBuilder = {
  /** Adds a job, and returns its id for another's \`needs\`. */
  job(id: string, definition: Job): string;
  /** The ids of all the jobs so far. */
  ids(): string[];
};

/** Export the result as the file's default, and \`reviewos workflow build\` writes it as YAML. */
export function defineWorkflow(workflow: Workflow, addJobs?: (workflow: WorkflowBuilder) => void): Workflow;

/** \`expression("github.sha")\` is \`\${{ github.sha }}\`, which is awkward to write inside a template literal. */
export function expression(text: string): Expression;`;

/** The parser reads any scalar as text. The types ask for a string, except where the end of the path is one of these. */
const SCALARS = [
  [/\.(default|(env|with|inputs|metadata|agents)\.\*)$/, "Scalar"],
  [/\.if$/, "string | boolean"],
  [/\.ports\.\d$/, "string | number"],
  [/\.required$/, "boolean"],
];

/** The parser reads null as an empty mapping. The types allow that only where it is the custom. */
const NULLABLE = /^Triggers\.\w+$|\.secrets\.\*$|\.plugins\.0\.\*$/;

/** A key that makes a job or a step a barrier cannot be false. */
const ONLY_TRUE = /\.wait(-all)?$/;

/** What the parser checks in code, or a program does another way. */
const ADJUSTMENTS = {
  Workflow: (keys) => ({ ...keys, jobs: keys.jobs.replace(":", "?:") }),
  Triggers: (keys) => without(keys, NEVER_SENT),
  Permissions: (keys) => ({ ...keys, other: '[name: string]: "read" | "write" | "none" | undefined' }),
  Container: requireImage,
  Service: requireImage,
  RunStep: (keys) => ({ ...keys, uses: "uses?: never" }),
  UsesStep: (keys) => ({ ...keys, run: "run?: never" }),
  CallJob: (keys) => ({ ...keys, steps: "steps?: never" }),
  ControlJob: (keys) => ({ ...keys, reviewos: "reviewos: Control & Extensions", steps: "steps?: never" }),
  Extensions: (keys) => without(keys, CONTROL_KINDS),
};

/** `on` may name these without a mapping, though they take no filters. A schedule needs its mapping. */
const CALLS = ["workflow_dispatch", "workflow_call"];

export function sdkTypes() {
  const declarations = new Map();
  const declare = (name, type, description) => {
    declarations.set(name, `${description ? `/** ${description} */\n` : ""}export type ${name} = ${type};`);
  };

  function typeOf(form, path) {
    const orNull = form.type?.includes("object") && NULLABLE.test(path) ? " | null" : "";
    if (!form.title) return structureOf(form, path) + orNull;
    if (!declarations.has(form.title)) declare(form.title, structureOf(form, form.title), form.description);
    if (form.title === "Extensions") declareControl(form);
    return form.title === "Event" ? `Event | ${literals(CALLS)}` : form.title + orNull;
  }

  function declareControl({ properties }) {
    const kinds = CONTROL_KINDS.map((kind) => `{ ${kind}: ${typeOf(properties[kind], `Control.${kind}`)} }`);
    const description = "Each of these makes a job that the server settles by itself, with no runner and no steps.";
    declare("Control", kinds.join(" | "), description);
  }

  function structureOf(form, path) {
    const types = [form.type ?? []].flat();
    if (path === "Event")
      return literals(form.enum.filter((name) => ![...NEVER_SENT, ...CALLS, "schedule"].includes(name)));
    if (form.anyOf) return form.anyOf.map((each) => typeOf(each, path)).join(" | ");
    if (form.enum) return literals(form.enum);
    if (form.pattern) return "Expression";
    if (form.items) return `readonly (${typeOf(form.items, `${path}.0`)})[]`;
    if (form.properties && path === "Control.await") return waitsOf(form);
    if (form.properties) return objectOf(form, path);
    if (form.additionalProperties) return `Record<string, ${typeOf(form.additionalProperties, `${path}.*`)}>`;
    if (types.length > 1) return SCALARS.find(([ending]) => ending.test(path))?.[1] ?? "string";
    if (types[0] === "boolean" && ONLY_TRUE.test(path)) return "true";
    return types[0] ?? "unknown";
  }

  /** A wait has exactly one end, and only one for an event takes the other keys. */
  function waitsOf({ properties: { duration, until, ...forEvent } }) {
    const ends = { duration: { duration }, until: { until }, event: forEvent };
    const waits = Object.entries(ends).map(([end, properties]) => objectOf({ properties, required: [end] }, end));
    return waits.join(" | ");
  }

  function objectOf({ properties, required = [] }, path) {
    const keys = Object.entries(properties).map(([key, form]) => {
      return [key, `"${key}"${required.includes(key) ? "" : "?"}: ${typeOf(form, `${path}.${key}`)}`];
    });
    const adjust = ADJUSTMENTS[path] ?? ((same) => same);
    return `{ ${Object.values(adjust(Object.fromEntries(keys))).join("; ")} }`;
  }

  typeOf({ ...workflowJsonSchema(), title: "Workflow" }, "");
  return formatted([HEAD, ...declarations.values(), ALIASES, FUNCTIONS].join("\n\n"));
}

function requireImage(keys) {
  return { ...keys, image: keys.image.replace("?:", ":") };
}

function literals(values) {
  return values.map((value) => JSON.stringify(value)).join(" | ");
}

function without(keys, names) {
  return Object.fromEntries(Object.entries(keys).filter(([key]) => !names.includes(key)));
}

function formatted(text) {
  const command = [join(PROJECT, "node_modules/.bin/biome"), "format", "--stdin-file-path", "index.d.ts"];
  const { success, stdout, stderr } = Bun.spawnSync(command, { cwd: PROJECT, stdin: Buffer.from(text) });
  if (!success) throw new Error(stderr.toString());
  return stdout.toString();
}
