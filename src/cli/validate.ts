import { statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { Command } from "commander";
import { usesOf } from "../actions/nesting.ts";
import { refuse } from "../common/refusal.ts";
import { count } from "../common/words.ts";
import { ActionLock, LOCK_PATH } from "../workflow/action-lock.ts";
import { parseAction, parseWorkflow } from "../workflow/parse.ts";
import { formatProblem, type Problem } from "../workflow/problem.ts";
import { OUR_WORKFLOW_FOLDERS } from "../workflow/references.ts";
import { example } from "./options.ts";
import { printJson } from "./output.ts";
import { readLockFile, readWorkflowFile, repositoryRoot, repositoryWorkflows, yamlFiles } from "./workflow-files.ts";

type Checked = { path: string; errors: Problem[]; warnings: Problem[] };

export function define(program: Command): void {
  program
    .command("validate [paths...]")
    .description("Check workflow files, with no server. With no path, those of the repository here")
    .option("--json", "print the problems as JSON")
    .addHelpText("after", example("validate .github/workflows/ci.yml"))
    .action(validate);
}

async function validate(paths: string[], { json }: { json?: boolean }): Promise<void> {
  const found = paths.length > 0 ? paths.flatMap(filesAt) : repositoryWorkflows(repositoryRoot());
  if (found.length === 0) {
    refuse("invalid", `There are no workflow files in ${paths.join(", ") || OUR_WORKFLOW_FOLDERS.join(" or ")}.`);
  }
  const files: Checked[] = [];
  for (const path of found) files.push(await check(path));
  if (paths.length === 0) files.push(...(await checkLock(repositoryRoot(), found)));

  const errors = files.flatMap((file) => file.errors).length;
  process.exitCode = errors > 0 ? 1 : 0;
  if (json) return printJson({ files });

  for (const { path, ...file } of files) {
    for (const problem of file.errors) console.log(`${formatProblem(path, problem)}\n`);
    for (const problem of file.warnings) {
      console.log(`${formatProblem(path, { ...problem, message: `warning: ${problem.message}` })}\n`);
    }
  }
  const warnings = files.flatMap((file) => file.warnings).length;
  console.log(`${count(files.length, "file")}: ${count(errors, "error")}, ${count(warnings, "warning")}.`);
}

async function check(path: string): Promise<Checked> {
  const text = await readWorkflowFile(path);
  if (basename(path) === basename(LOCK_PATH)) return { path, errors: new ActionLock(text).errors, warnings: [] };
  const isAction = /^action\.ya?ml$/.test(basename(path)) && !path.includes("workflows/");
  const { errors, warnings } = isAction ? parseAction(text) : parseWorkflow(text);
  return { path, errors, warnings };
}

/** The repository's lock file, if it has one, against its workflows. */
async function checkLock(root: string, workflows: string[]): Promise<Checked[]> {
  const lock = await readLockFile(root);
  if (!lock) return [];
  const errors = new Set(lock.errors);
  for (const path of workflows) {
    const { definition } = parseWorkflow(await readWorkflowFile(path));
    for (const problem of lock.problemsOf(relative(root, path), definition ? usesOf(definition) : []))
      errors.add(problem);
  }
  return [{ path: join(root, LOCK_PATH), errors: [...errors], warnings: [] }];
}

function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false }) ?? refuse("invalid", `${path} does not exist.`);
  if (!stats.isDirectory()) return [path];
  const own = repositoryWorkflows(path);
  return own.length > 0 ? own : yamlFiles(path, { recursive: true });
}
