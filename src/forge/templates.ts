// An owner's workflow templates. Applying one copies it, so a later change to it alters no repository and no run.

import { basename, dirname } from "node:path";
import { refuse } from "../common/refusal.ts";
import { quote, suggest } from "../common/words.ts";
import { EMPTY_TREE } from "../git/commits.ts";
import { writeCommit } from "../git/merge.ts";
import { BRANCHES, NO_COMMIT } from "../git/refs.ts";
import { listTree } from "../git/trees.ts";
import { writeTreeWith } from "../git/write-objects.ts";
import type { App } from "../store/app.ts";
import type { PreparedChange } from "../store/changes.ts";
import type { Db } from "../store/database.ts";
import { parseWorkflow } from "../workflow/parse.ts";
import { formatProblem, type Problem } from "../workflow/problem.ts";
import { chooseWorkflowPaths, WORKFLOW_FOLDERS } from "../workflow/references.ts";
import type { PrepareContext } from "./change-context.ts";
import { personFor } from "./commit-person.ts";
import { prepareRefMove } from "./move-ref.ts";
import { tipOf } from "./refs.ts";
import { gitDirectory } from "./repositories.ts";

const MOST_TEMPLATES = 100;

export type Template = { name: string; description: string; text: string; updatedAt: number };

export function listTemplates(db: Db, ownerId: number): Template[] {
  return db.all("SELECT * FROM workflow_templates WHERE ownerId = $ownerId ORDER BY name", { ownerId });
}

export function findTemplate(db: Db, ownerId: number, name: string): Template {
  const all = listTemplates(db, ownerId);
  const names = all.map((each) => each.name);
  const hint = names.length > 0 ? suggest(name, names) : "None has been published.";
  return all.find((each) => each.name === name) ?? refuse("not_found", `There is no template ${quote(name)}. ${hint}`);
}

/** Those who apply a template did not write it, so it is checked now rather than at their first push. */
export function publishTemplate(app: App, ownerId: number, template: Omit<Template, "updatedAt">): string[] {
  const { name, text } = template;
  const { errors, warnings } = parseWorkflow(text);
  const describe = (problem: Problem): string => formatProblem(`${name}.yml`, problem);
  if (errors.length > 0) refuse("invalid", `The template was not published.\n\n${errors.map(describe).join("\n\n")}`);
  if (listTemplates(app.db, ownerId).filter((other) => other.name !== name).length >= MOST_TEMPLATES) {
    refuse("conflict", `An owner may have ${MOST_TEMPLATES} templates. Delete one first.`);
  }
  app.db.run("REPLACE INTO workflow_templates VALUES ($ownerId, $name, $description, $text, $now)", {
    ownerId,
    ...template,
    now: app.now(),
  });
  return warnings.map(describe);
}

export function deleteTemplate(db: Db, ownerId: number, { name }: Template): void {
  db.run("DELETE FROM workflow_templates WHERE ownerId = $ownerId AND name = $name", { ownerId, name });
}

export type Applied = { path: string; commit: string | null };

/** A branch that does not exist starts from the default one. With the same text there already, nothing is committed. */
export async function prepareTemplate(
  context: PrepareContext,
  template: Template,
  branch: string,
  overwrite: boolean,
): Promise<PreparedChange<Applied>> {
  const { app, repository, sender } = context;
  const directory = gitDirectory(app, repository);
  const before = tipOf(app.db, repository, branch);
  const parent = before ?? tipOf(app.db, repository, repository.defaultBranch);
  const { path, exists } = await placeFor(directory, parent ?? EMPTY_TREE, template.name);

  const change = { path, mode: "100644", content: Buffer.from(template.text) };
  const tree = await writeTreeWith(directory, parent ?? EMPTY_TREE, change);
  if (!tree) refuse("conflict", `There cannot be a file at ${path}: something else is in its way.`);
  if (exists && (await listTree(directory, tree, [path]))[0]?.sha === exists) return () => ({ path, commit: null });
  if (exists && !overwrite) refuse("conflict", `${path} exists on ${branch}, and differs. Ask to overwrite it.`);

  const author = personFor(app, sender.name);
  const message = `${exists ? "Update" : "Add"} ${basename(path)} from the templates of ${repository.owner}`;
  const parents = parent ? [parent] : [];
  const after = await writeCommit(directory, { tree, parents, message, author, committer: author });
  const recordMove = await prepareRefMove(context, { ref: BRANCHES + branch, before: before ?? NO_COMMIT, after });
  return () => {
    recordMove();
    return { path, commit: after };
  };
}

/** In the folder that is read: a file in the other would either be ignored, or hide every workflow there is. */
async function placeFor(directory: string, base: string, name: string): Promise<{ path: string; exists?: string }> {
  const folders = WORKFLOW_FOLDERS.map((folder) => `${folder}/`);
  const entries = await listTree(directory, base, folders);
  const inUse = chooseWorkflowPaths(entries.map(({ path }) => path));
  const namesake = inUse.find((path) => [`${name}.yml`, `${name}.yaml`].includes(basename(path).toLowerCase()));
  const path = namesake ?? `${inUse[0] ? dirname(inUse[0]) : ".github/workflows"}/${name}.yml`;
  return { path, exists: entries.find((entry) => entry.path === path)?.sha };
}
