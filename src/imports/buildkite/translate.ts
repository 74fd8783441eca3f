// A pipeline in, a workflow and a report out. Every attribute that was written is in the report.
import type { JsonObject } from "../../common/json.ts";
import { Refusal, refuse } from "../../common/refusal.ts";
import { firstLine } from "../../common/words.ts";
import { parseWorkflow } from "../../workflow/parse.ts";
import { ATTRIBUTES, type Attribute } from "./attributes.ts";
import { Draft, FATES, type Fate, type Shared } from "./draft.ts";
import { jobsOf, type Node } from "./graph.ts";
import { type Kind, type Part, readPipeline } from "./pipeline.ts";
import { writeWorkflow } from "./workflow.ts";

export type Entry = { attribute: string; fate: Fate; note: string };

/** About the pipeline, a group, or a step and the `job` that it became. */
export type Section = { kind: Kind; line: number; job?: string; label?: string; attributes: Entry[] };

export type Translation = { workflow: string; sections: Section[]; plugins: string[] };

/** What a pipeline or a group has that is about itself, and so does not pass to its steps. */
const NOT_INHERITED = ["env", "secrets", "group", "label", "key", "depends_on", "allow_dependency_failure"];
const LONGEST_ID = 60;

export function translatePipeline(file: string, text: string, name: string): Translation {
  const pipeline = readPipeline(file, text);
  const shared: Shared = { env: new Map(), variablesRead: new Set() };
  const sections: Section[] = [];
  const ids = new Set<string>();

  function visit(part: Part, around: Part[], group?: Draft): Node {
    const draft = new Draft(part.kind, shared);
    for (const outer of around) inherit(outer, draft);
    const attributes = applyAttributes(part.attributes, draft, `${file}:${part.line}`);
    if (group?.label) draft.extensions.group = group.label.replaceAll("${{", "{{");

    const isJob = part.steps.length === 0;
    const id = isJob ? claimId(ids, draft) : "";
    sections.push({ kind: part.kind, line: part.line, job: id || undefined, label: draft.label, attributes });
    const onMissing = (note: string): void => {
      const entry = attributes.find(({ attribute }) => attribute === "depends_on");
      if (entry) Object.assign(entry, { fate: "no equivalent", note });
    };
    if (isJob) return { id, draft, onMissing };
    const members = part.steps.map((step) => visit(step, [...around, part], draft));
    if (draft.extensions["allow-dependency-failure"]) tolerateAtStart(members);
    return { id, draft, members, onMissing };
  }

  const { draft, members = [] } = visit(pipeline, []);
  const workflow = writeWorkflow(name, draft, members);
  const complaints = parseWorkflow(workflow).errors.map(({ message, fix }) => `\n  ${message}. ${fix}`);
  if (complaints.length > 0) refuse("invalid", `${file} does not make a valid workflow:${complaints.join("")}`);
  return { workflow, sections, plugins: [...new Set(jobsOf(members).flatMap((job) => job.draft.plugins))].sort() };
}

function rowsFor(kind: Kind): Attribute[] {
  return ATTRIBUTES.filter(({ on }) => on.includes(kind));
}

/** They were checked and reported where they were written. */
function inherit({ kind, attributes }: Part, draft: Draft): void {
  for (const { names, on, translate } of rowsFor(draft.kind)) {
    const [name = ""] = names;
    const passes = on.includes(kind) && !NOT_INHERITED.includes(name);
    if (passes && name in attributes) translate?.(attributes[name], draft);
  }
}

function applyAttributes(attributes: JsonObject, draft: Draft, place: string): Entry[] {
  const entries = new Map<string, Entry>();
  for (const row of rowsFor(draft.kind)) {
    for (const attribute of row.names.filter((name) => name in attributes)) {
      draft.remarks = [];
      try {
        row.translate?.(attributes[attribute], draft);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refuse("invalid", `${place}: ${attribute}: ${error.message.replace(/^input: /, "")}`);
      }
      entries.set(attribute, { attribute, ...judge(row, draft) });
    }
  }
  const unknown = `It is not an attribute of a ${draft.kind} that the importer knows. If it holds anchors, they were used.`;
  return Object.keys(attributes).map((attribute) => {
    return entries.get(attribute) ?? { attribute, fate: "no equivalent", note: unknown };
  });
}

function judge(row: Attribute, { remarks }: Draft): Omit<Entry, "attribute"> {
  const fates = [row, ...remarks].map(({ fate }) => fate);
  const fate = FATES.findLast((candidate) => fates.includes(candidate)) ?? row.fate;
  const texts = new Set([...remarks.map(({ text }) => text), ...(fate === row.fate ? [row.note] : [])]);
  return { fate, note: [...texts].join(" ") };
}

/**
 * A group's tolerance is of the group's own needs, which its steps have until a wait or their own needs come between.
 */
function tolerateAtStart(members: Node[]): void {
  for (const { draft } of members) {
    if (draft.kind === "wait" || draft.kind === "block") return;
    if (!draft.dependsOn) draft.extensions["allow-dependency-failure"] = true;
  }
}

function claimId(taken: Set<string>, { key, label, commands: [command = ""], kind }: Draft): string {
  const words = (label || firstLine(command)).replace(/\$?\{\{.*?\}\}/g, " ").toLowerCase();
  const slug = (key || words).slice(0, LONGEST_ID).replace(/\W+/g, "-").replace(/^-|-$/g, "");
  const base = /^[a-z_]/i.test(slug) ? slug : [kind, slug].filter(Boolean).join("-");
  let id = base;
  for (let number = 2; taken.has(id.toLowerCase()); number++) id = `${base}-${number}`;
  taken.add(id.toLowerCase());
  return id;
}
