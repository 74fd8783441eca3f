import type { Json, JsonObject } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import { quote } from "../../../common/words.ts";
import { githubLabel } from "../../../github/issues.ts";
import { deleteLabel, listLabels, saveLabel } from "../../../operations/issues/issues.ts";
import type { LabelSummary } from "../../../operations/issues/shapes.ts";
import { asAlreadyExists, created, type Endpoints, type GitHubContext, GitHubRefusal, refusing } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";
import { changeIssue, issueOf, labelNames } from "./issues.ts";

export const LABEL_ENDPOINTS: Endpoints = {
  "GET /labels": async (context) =>
    wholeListResponse(context, (await context.call(listLabels, {})).labels, (label) => present(context, label)),
  "POST /labels": async (context) => created(await createLabel(context).catch(asAlreadyExists("Label", "name"))),
  "GET /labels/{name}": async (context) =>
    present(context, named(context, (await context.call(listLabels, {})).labels)),
  "PATCH /labels/{name}": refusing({ archived: [false] }, async (context) => {
    const { name } = named(context, (await context.call(listLabels, {})).labels);
    return save(context, name, context.body.new_name).catch(asAlreadyExists("Label", "name"));
  }),
  "DELETE /labels/{name}": async ({ call, params: { name = "" } }) => void (await call(deleteLabel, { name })),

  "GET /issues/{number}/labels": async (context) =>
    wholeListResponse(context, (await issueOf(context)).labels, (label) => present(context, label)),
  "POST /issues/{number}/labels": async (context) => {
    return setLabels(context, [...labelNames((await issueOf(context)).labels), ...sentLabels(context)]);
  },
  "PUT /issues/{number}/labels": (context) => setLabels(context, sentLabels(context)),
  "DELETE /issues/{number}/labels": async (context) => void (await setLabels(context, [])),
  "DELETE /issues/{number}/labels/{name}": async (context) => {
    const { labels } = await issueOf(context);
    const removed = labels.find((label) => isNamed(label, context.params.name));
    if (!removed) throw new GitHubRefusal(404, "Label does not exist");
    return setLabels(context, labelNames(labels.filter((label) => label !== removed)));
  },
};

function present({ app, repository }: GitHubContext, label: LabelSummary): JsonObject {
  return githubLabel(app.url, repository, label);
}

function isNamed(label: LabelSummary, name: unknown): boolean {
  return label.name.toLowerCase() === String(name).toLowerCase();
}

function named({ params: { name = "" } }: GitHubContext, labels: LabelSummary[]): LabelSummary {
  return labels.find((label) => isNamed(label, name)) ?? refuse("not_found", `There is no label ${quote(name)}.`);
}

async function createLabel(context: GitHubContext): Promise<JsonObject> {
  const existing = (await context.call(listLabels, {})).labels.find((label) => isNamed(label, context.body.name));
  return existing
    ? refuse("conflict", `The label ${quote(existing.name)} already exists.`)
    : save(context, context.body.name);
}

async function save(context: GitHubContext, name: Json | undefined, new_name?: Json): Promise<JsonObject> {
  const { color: colour, description } = context.body;
  return present(context, (await context.forward(saveLabel, { name, new_name, colour, description })).label);
}

function sentLabels({ body }: GitHubContext): Json[] {
  return labelNames(body.labels ?? body.items);
}

async function setLabels(context: GitHubContext, labels: Json[]): Promise<Json> {
  return (await changeIssue(context, { labels })).labels.map((label) => present(context, label));
}
