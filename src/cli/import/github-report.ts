// What stands between a repository's workflows and a green run here.
import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { defaultLabels } from "../../../runner/settings.ts";
import { count } from "../../common/words.ts";
import type { Obstacles } from "../../imports/github/report/obstacles.ts";
import { assumeObstacles, type Item, listItems, questionsOf } from "../../imports/github/report/report.ts";
import { type Files, surveyWorkflows, type Topic } from "../../imports/github/report/survey.ts";
import type { SecretName } from "../../imports/github/source/settings.ts";
import type { SecretList } from "../../operations/secrets/shapes.ts";
import type { ApiClient, RepositoryClient } from "../api-client.ts";
import { harmless, paint } from "../terminal.ts";
import { readWorkflowFile, repositoryWorkflows, yamlFiles } from "../workflow-files.ts";
import { unlessMissing } from "./github-move.ts";

/** `server` is null when none was asked. */
export type Report = { repository: string | null; server: string | null; workflows: string[]; items: Item[] };

const HEADINGS: Record<Topic, string> = {
  error: "Errors, which keep a workflow from running",
  unsupported: "Not supported",
  action: "Actions and workflows that will not resolve",
  label: "Labels that no runner has",
  secret: "Secrets to set",
  name: "Conditions on the old name",
  difference: "Differences from GitHub",
};

const MOST_PLACES_SHOWN = 3;

/** A clone's working tree, or a folder of workflow files. */
export function filesInFolder(root: string): Files {
  const isClone = [".git", ".github", ".reviewos"].some((name) => existsSync(join(root, name)));
  const workflows = isClone ? repositoryWorkflows(root) : yamlFiles(root);
  return {
    workflows: workflows.map((path) => relative(root, path)),
    read(path) {
      // In a plain folder, a workflow that another calls lies beside it.
      const isBeside = !isClone && path.includes("/workflows/");
      return readWorkflowFile(join(root, isBeside ? basename(path) : path)).catch(() => undefined);
    },
  };
}

export async function makeReport(
  files: Files,
  newName: string | undefined,
  api: ApiClient | undefined,
  onGitHub: SecretName[],
): Promise<Report> {
  const survey = await surveyWorkflows(files, newName);
  const questions = questionsOf(survey);
  const server = newName ? api?.repository(newName) : undefined;
  const obstacles = server
    ? await server.post<Obstacles>("/api/repos/import/check", questions)
    : assumeObstacles(questions, defaultLabels());
  const here = server ? await secretsHere(server) : [];
  const items = listItems(survey, obstacles, { onGitHub, here });
  return { repository: newName ?? null, server: server?.url ?? null, workflows: survey.workflows, items };
}

async function secretsHere(server: RepositoryClient): Promise<SecretName[]> {
  const listIn = async (environment?: string): Promise<SecretName[]> => {
    const { secrets } = await server.get<SecretList>("/api/repos/secrets", { environment });
    return secrets
      .filter(({ level }) => !environment || level === "environment")
      .map(({ name }) => ({ name, environment }));
  };
  const found = await server.get<{ environments: { name: string }[] }>("/api/repos/environments").catch(unlessMissing);
  if (found) return (await Promise.all([undefined, ...found.environments.map(({ name }) => name)].map(listIn))).flat();
  // Until it exists, it is sure only of its owner's.
  return (await server.get<SecretList>("/api/secrets")).secrets.map(({ name }) => ({ name }));
}

export function describeReport({ server, workflows, items }: Report): string {
  const sections = [...Map.groupBy(items, ({ topic }) => topic)].map(([topic, ofTopic]) => {
    const fixes = [...Map.groupBy(ofTopic, ({ fix }) => fix)].map(
      ([fix, alike]) => `${alike.map(describeItem).join("")}    Fix: ${fix}\n`,
    );
    return `${paint("bold", HEADINGS[topic])}\n${harmless(fixes.join(""))}`;
  });
  const toDo = items.filter(({ topic }) => topic !== "difference").length;
  const basis = server
    ? `on ${server}`
    : "on a new server with one runner like this machine. To ask yours, run reviewos login";
  return [...sections, `${count(workflows.length, "workflow")}, and ${count(toDo, "thing")} to do ${basis}.`].join(
    "\n",
  );
}

function describeItem({ message, places }: Item): string {
  const others = places.length - MOST_PLACES_SHOWN;
  const where = [...places.slice(0, MOST_PLACES_SHOWN), ...(others > 0 ? [`and ${others} more`] : [])].join(", ");
  return `  ${message}${where && ` (${where})`}\n`;
}
