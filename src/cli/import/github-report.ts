// What stands between a repository's workflows and a green run here.
import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { count } from "../../common/words.ts";
import { gatherAnswers } from "../../imports/github/report/answers.ts";
import { type Files, isToDo, type Topic } from "../../imports/github/report/concerns.ts";
import { judgeJobs } from "../../imports/github/report/jobs.ts";
import { type Item, listItems } from "../../imports/github/report/report.ts";
import { surveyWorkflows } from "../../imports/github/report/survey.ts";
import type { SecretName } from "../../imports/github/source/settings.ts";
import type { ApiClient } from "../api-client.ts";
import { harmless, paint } from "../terminal.ts";
import { readWorkflowFile, repositoryWorkflows, yamlFiles } from "../workflow-files.ts";
import { assumedServer, type Judge, serverAt } from "./github-judges.ts";

/** `server` is null when none was asked. */
export type Report = { repository: string | null; server: string | null; workflows: string[]; items: Item[] };

const HEADINGS: Record<Topic, string> = {
  error: "Errors, which keep a workflow from running",
  unsupported: "Not supported",
  action: "Actions and workflows that will not resolve",
  api: "Calls that this server does not answer",
  permission: "Steps whose token lacks a permission",
  service: "Services of GitHub's that stay behind",
  label: "Labels that no runner has",
  program: "Programs that the runners lack",
  secret: "Secrets to set",
  name: "The old name, and other repositories",
  unknown: "Unknown: these could not be judged, and may not work",
  difference: "Differences from GitHub",
};

const MOST_PLACES_SHOWN = 3;

/** A clone's working tree, or a folder of workflow files. */
export function filesInFolder(root: string): Files {
  const isClone = [".git", ".github", ".reviewos", ".forgejo", ".gitea"].some((name) => existsSync(join(root, name)));
  const workflows = isClone ? repositoryWorkflows(root) : yamlFiles(root);
  return {
    workflows: workflows.map((path) => relative(root, path)),
    isPartial: !isClone,
    read(path) {
      // In a plain folder, a workflow that another calls lies beside it.
      const isBeside = !isClone && path.includes("/workflows/");
      return readWorkflowFile(join(root, isBeside ? basename(path) : path)).catch(() => undefined);
    },
  };
}

type Background = {
  secrets?: SecretName[];
  /** Whether its default token writes at the source, which an import brings along. */
  writes?: boolean;
  /** The account that the server is asked about in place of an owner that does not exist yet. */
  askedAs?: string;
};

export async function makeReport(
  files: Files,
  newName: string | undefined,
  api: ApiClient | undefined,
  { secrets: onGitHub, writes: writesOnGitHub, askedAs }: Background = {},
): Promise<Report> {
  const server = newName ? api?.repository(askedAs ? `${askedAs}/${basename(newName)}` : newName) : undefined;
  const judge = api && server ? await serverAt(api, server) : await assumedServer();
  if (askedAs) judge.secrets = [];
  const items = await judgeFiles(files, newName, judge, { onGitHub, writesOnGitHub });
  return { repository: newName ?? null, server: server?.url ?? null, workflows: files.workflows, items };
}

export async function judgeFiles(
  files: Files,
  newName: string | undefined,
  { ask, served, secrets, hasRepository }: Judge,
  { onGitHub = [] as SecretName[], writesOnGitHub = false } = {},
): Promise<Item[]> {
  const survey = await surveyWorkflows(files, newName);
  const answers = await gatherAnswers(survey, ask);
  const writesByDefault = writesOnGitHub || answers.default_token === "write";
  const judged = await judgeJobs(survey, { files, newName, answers, served, writesByDefault, hasRepository });
  return listItems(survey, answers, judged, { onGitHub, here: secrets });
}

export function describeReport({ server, workflows, items }: Report): string {
  const sections = [...Map.groupBy(items, ({ topic }) => topic)].map(([topic, ofTopic]) => {
    const fixes = [...Map.groupBy(ofTopic, ({ fix }) => fix)].map(
      ([fix, alike]) =>
        `${alike.map(describeItem).join("")}    Fix: ${fix}\n${alike[0]?.example?.replace(/^(?=.)/gm, "      ") ?? ""}`,
    );
    return `${paint("bold", HEADINGS[topic])}\n${harmless(fixes.join(""))}`;
  });
  const toDo = count(items.filter(isToDo).length, "thing");
  const unknowns = count(items.filter(({ topic }) => topic === "unknown").length, "unknown");
  const basis = server
    ? `on ${server}`
    : "on a new server with one runner like this machine. To ask yours, run reviewos login";
  return [...sections, `${count(workflows.length, "workflow")}, with ${toDo} to do and ${unknowns} ${basis}.`].join(
    "\n",
  );
}

function describeItem({ message, places }: Item): string {
  const others = places.length - MOST_PLACES_SHOWN;
  const where = [...places.slice(0, MOST_PLACES_SHOWN), ...(others > 0 ? [`and ${others} more`] : [])].join(", ");
  return `  ${message}${where && ` (${where})`}\n`;
}
