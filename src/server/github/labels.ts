import type { Json, JsonObject } from "../../common/json.ts";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { labelPayload } from "../../forge/github/issues.ts";
import { deleteLabel, listLabels, saveLabel } from "../../operations/reviews/issues.ts";
import type { LabelSummary } from "../../operations/reviews/shapes.ts";
import { type Ask, asAlreadyExists, created, type Endpoints } from "./endpoint.ts";
import { changeIssue, issueOf, labelNames } from "./issues.ts";
import { paged } from "./pagination.ts";

export const LABEL_ENDPOINTS: Endpoints = {
  "GET /labels": async (ask) => paged(ask, (await ask.call(listLabels)).labels, (label) => present(ask, label)),
  "POST /labels": async (ask) => created(await createLabel(ask).catch(asAlreadyExists("Label", "name"))),
  "GET /labels/{name}": async (ask) => present(ask, named(ask, (await ask.call(listLabels)).labels)),
  "PATCH /labels/{name}": async (ask) => {
    const { name } = named(ask, (await ask.call(listLabels)).labels);
    if ((ask.body.new_name ?? name) !== name) refuse("invalid", "new_name: a label cannot be renamed. Create another.");
    return save(ask, name);
  },
  "DELETE /labels/{name}": async ({ call, path }) => void (await call(deleteLabel, path)),

  "GET /issues/{number}/labels": async (ask) => paged(ask, (await issueOf(ask)).labels, (label) => present(ask, label)),
  "POST /issues/{number}/labels": async (ask) => {
    return setLabels(ask, [...labelNames((await issueOf(ask)).labels), ...sentLabels(ask)]);
  },
  "PUT /issues/{number}/labels": (ask) => setLabels(ask, sentLabels(ask)),
  "DELETE /issues/{number}/labels": async (ask) => void (await setLabels(ask, [])),
  "DELETE /issues/{number}/labels/{name}": async (ask) => {
    const { labels } = await issueOf(ask);
    const removed = named(ask, labels);
    return setLabels(ask, labelNames(labels.filter((label) => label !== removed)));
  },
};

function present({ app, repository }: Ask, label: LabelSummary): JsonObject {
  return labelPayload(app, repository, label);
}

function isNamed(label: LabelSummary, name: unknown): boolean {
  return label.name.toLowerCase() === String(name).toLowerCase();
}

function named({ path: { name = "" } }: Ask, labels: LabelSummary[]): LabelSummary {
  return labels.find((label) => isNamed(label, name)) ?? refuse("not_found", `There is no label ${quote(name)}.`);
}

async function createLabel(ask: Ask): Promise<JsonObject> {
  const existing = (await ask.call(listLabels)).labels.find((label) => isNamed(label, ask.body.name));
  return existing ? refuse("conflict", `The label ${quote(existing.name)} already exists.`) : save(ask, ask.body.name);
}

async function save(ask: Ask, name: Json | undefined): Promise<JsonObject> {
  const { color: colour, description } = ask.body;
  return present(ask, (await ask.call(saveLabel, { name, colour, description })).label);
}

function sentLabels({ body }: Ask): Json[] {
  return labelNames(body.labels ?? body.items);
}

async function setLabels(ask: Ask, labels: Json[]): Promise<Json> {
  return (await changeIssue(ask, { labels })).labels.map((label) => present(ask, label));
}
