// Reads a repository's workflows for all that they expect of the place where they run. It asks no server.

import { posix } from "node:path";
import { isObject, type Json } from "../../../common/json.ts";
import { YamlDocument } from "../../../workflow/document.ts";
import { parseAction, parseWorkflow } from "../../../workflow/parse.ts";
import type { Path, Problem } from "../../../workflow/problem.ts";
import {
  type ActionReference,
  isActionNamed,
  parseActionReference,
  parseWorkflowReference,
} from "../../../workflow/references.ts";
import type { StepsJob } from "../../../workflow/schema/jobs.ts";
import type { Workflow } from "../../../workflow/schema/workflow.ts";
import type { Concern, Files, Topic } from "./concerns.ts";
import { findDependabot } from "./dependabot.ts";
import { expressionsIn, nameComparisons, secretsRead } from "./expressions.ts";
import { machinesFor } from "./machines.ts";

export type { Files };

/** Something that is wanted at a place, and that only the server can say is there. */
export type Requirement = { subject: string; place: string };

export type Survey = {
  workflows: string[];
  /** The workflows that load. */
  definitions: { path: string; definition: Workflow; at: Locator }[];
  concerns: Concern[];
  actions: Requirement[];
  calls: Requirement[];
  /** Each is a job's `runs-on`, as JSON. */
  machines: Requirement[];
  secrets: (Requirement & { environment?: string })[];
};

/** The place of a value in a file, or of some text inside it. */
export type Locator = (path: Path, text?: string) => string;

type File = { root: Json | undefined; at: Locator };

export function locatorOf(path: string, document: YamlDocument): Locator {
  return (inside, atText) =>
    `${path}:${document.locate({ rule: "", message: "", fix: "", path: inside, atText }).line}`;
}

/** `newName` is the repository's `owner/name` here, if that is known. */
export async function surveyWorkflows(files: Files, newName?: string): Promise<Survey> {
  const survey: Survey = {
    workflows: files.workflows,
    definitions: [],
    concerns: [],
    actions: [],
    calls: [],
    machines: [],
    secrets: [],
  };
  const report = (topic: Topic, place: string, message: string, fix: string): void => {
    survey.concerns.push({ topic, place, message, fix });
  };
  const reportProblem = (topic: Topic, path: string, { line, message, fix }: Problem): void => {
    report(topic, `${path}:${line}`, `${message}.`, fix);
  };
  const reportAbsent = (uses: string, place: string, fix: string): void => {
    if (files.isPartial) report("unknown", place, `${uses} is not in this folder.`, "Make the report in a clone.");
    else report("action", place, `${uses} is not in the repository.`, fix);
  };
  const actionsRead = new Set<string>();

  function open(path: string, text: string): File {
    const document = new YamlDocument(text);
    const file = { root: document.value, at: locatorOf(path, document) };
    survey.concerns.push(...concernsOfExpressions(file, newName));
    return file;
  }

  async function readSteps({ root, at }: File): Promise<void> {
    for (const [uses, path] of usesIn(root)) {
      const reference = parseActionReference(uses);
      if (reference?.kind === "remote") survey.actions.push({ subject: uses, place: at(path) });
      else if (reference && reference.kind !== "image") await readAction(uses, reference.path, at(path));
    }
  }

  async function readAction(uses: string, folder: string, place: string): Promise<void> {
    for (const path of ["action.yml", "action.yaml"].map((name) => posix.join(folder, name))) {
      if (actionsRead.has(path)) return;
      const text = path.startsWith("../") ? undefined : await files.read(path);
      if (text === undefined) continue;
      actionsRead.add(path);
      for (const problem of parseAction(text).errors) reportProblem("error", path, problem);
      return readSteps(open(path, text));
    }
    reportAbsent(uses, place, "Add it, unless an earlier step puts it there.");
  }

  async function readJobs({ at }: File, { jobs }: Workflow): Promise<void> {
    for (const [id, job] of Object.entries(jobs)) {
      if ("steps" in job) {
        const place = at(["jobs", id, "runs-on"]);
        const machines = machinesFor(job, newName);
        for (const machine of machines ?? []) survey.machines.push({ subject: JSON.stringify(machine), place });
        const advice = "Check that a runner has each label that it can become.";
        if (!machines) report("unknown", place, "runs-on is not known until the workflow runs.", advice);
      } else if ("uses" in job) {
        const place = at(["jobs", id, "uses"]);
        const reference = parseWorkflowReference(job.uses);
        if (reference?.kind === "remote") survey.calls.push({ subject: job.uses, place });
        else if ((await files.read(reference?.path ?? "")) === undefined) {
          reportAbsent(job.uses, place, "Add it.");
        }
      }
    }
  }

  const parsed: [path: string, File, Workflow | undefined][] = [];
  for (const path of files.workflows) {
    const text = (await files.read(path)) ?? "";
    const file = open(path, text);
    const { definition, errors, warnings } = parseWorkflow(text);
    for (const problem of errors) reportProblem("error", path, problem);
    for (const problem of warnings) reportProblem(isUnsupported(problem) ? "unsupported" : "difference", path, problem);
    await readSteps(file);
    if (definition) {
      await readJobs(file, definition);
      survey.definitions.push({ path, definition, at: file.at });
    }
    parsed.push([path, file, definition]);
  }

  const jobs = parsed.flatMap(([, , definition]) => Object.values(definition?.jobs ?? {}));
  const inheritors = jobs.flatMap((job) => {
    return "uses" in job && job.secrets === "inherit" ? [parseWorkflowReference(job.uses)?.path] : [];
  });
  for (const [path, file, definition] of parsed) {
    survey.secrets.push(...secretsOf(file, definition, inheritors.includes(path)));
  }
  survey.concerns.push(...(await findDependabot(files)));
  return survey;
}

/** Comparisons with a name that will be another here: the repository's, or Dependabot's. */
function* concernsOfExpressions({ root, at }: File, newName: string | undefined): Generator<Concern> {
  for (const { source, path } of expressionsIn(root)) {
    for (const { text, message, fix } of nameComparisons(source, newName)) {
      yield { topic: "name", place: at(path, text), message, fix };
    }
    if (/==\s*'dependabot\[bot\]'/.test(source)) {
      yield {
        topic: "service",
        place: at(path, "dependabot[bot]"),
        message: "A condition waits for Dependabot, which does not run here.",
        fix: "Test for the name of the app that runs Renovate, such as renovate[bot].",
      };
    }
  }
}

function isUnsupported({ message }: Problem): boolean {
  return message.endsWith("is not supported");
}

/** The `uses` of every step, in a workflow or an action, whether or not the file is valid. */
function* usesIn(value: Json | undefined, path: Path = []): Generator<[uses: string, Path]> {
  if (typeof value !== "object" || value === null) return;
  const isStep = ["steps", "parallel"].includes(String(path.at(-2))) && typeof path.at(-1) === "number";
  if (isStep && isObject(value) && typeof value.uses === "string") yield [value.uses, [...path, "uses"]];
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    yield* usesIn(member, [...path, key]);
  }
}

/** A workflow that is only ever called gets the secrets that it declares from its callers, under names of its own. */
function secretsOf(file: File, definition: Workflow | undefined, inherits: boolean): Survey["secrets"] {
  const { on, jobs = {} } = definition ?? {};
  const isOnlyCalled = on?.call && Object.keys(on.events).length === 1 && !inherits;
  const passed = isOnlyCalled ? Object.keys(on.call?.secrets ?? {}).map((name) => name.toUpperCase()) : [];
  return secretsIn(file, jobs).filter(({ subject }) => !passed.includes(subject));
}

function secretsIn({ root, at }: File, jobs: Workflow["jobs"]): Survey["secrets"] {
  return [...expressionsIn(root)].flatMap(({ source, path }) => {
    const job = path[0] === "jobs" ? jobs[String(path[1])] : undefined;
    const environment = (job as Partial<StepsJob> | undefined)?.environment?.name;
    return secretsRead(source).map(({ name, text }) => ({ subject: name, place: at(path, text), environment }));
  });
}

/** With no actions host, the runner stands in for this one. */
export function isOwnCheckout(reference: ActionReference | undefined): boolean {
  return isActionNamed(reference, "actions/checkout");
}
