// Annotations, from the two forms in which a step can give one.
import { dirname, join, relative, resolve } from "node:path";
import type { Annotation } from "../../src/protocol/messages.ts";
import type { Job } from "../job/job.ts";
import { statJobPath } from "../job/job-files.ts";
import type { WorkflowCommand } from "./command-syntax.ts";
import type { Match } from "./matchers.ts";

export function fromCommand(job: Job, level: Annotation["level"], { properties, data }: WorkflowCommand): Annotation {
  const { file, title, line, endline, col, endcolumn } = properties;
  return {
    level,
    message: data,
    title,
    path: file && (repositoryPath(job, resolve(job.folders.workspace, file)) ?? file),
    line: position(line ?? endline),
    end_line: position(endline),
    column: position(col ?? endcolumn),
    end_column: position(endcolumn),
  };
}

/** Nothing if the severity is not one of ours. A file that is not in the checkout is dropped from the annotation. */
export function fromMatch(job: Job, match: Match): Annotation | undefined {
  const { file, fromPath, severity = "error", message = "", code } = match;
  const level = (["error", "warning", "notice"] as const).find((known) => known === severity.toLowerCase());
  const absolute = file && resolve(job.folders.workspace, fromPath ? dirname(fromPath) : "", file.trim());
  if (!level) return undefined;
  return {
    level,
    message,
    title: code,
    path: absolute && statJobPath(job, absolute) ? repositoryPath(job, absolute) : undefined,
    line: position(match.line),
    end_line: position(match.endLine),
    column: position(match.column),
    end_column: position(match.endColumn),
  };
}

function position(text: string | undefined): number | undefined {
  return /^\d{1,9}$/.test(text ?? "") ? Number(text) : undefined;
}

/** From the root of the checkout that holds the file, which `path:` may have put in a folder of the workspace. */
function repositoryPath(job: Job, absolute: string): string | undefined {
  const { workspace } = job.folders;
  if (!absolute.startsWith(`${workspace}/`)) return undefined;
  let root = workspace;
  for (const segment of relative(workspace, dirname(absolute)).split("/")) {
    if (statJobPath(job, join(root, ".git"))) break;
    root = join(root, segment);
  }
  return relative(statJobPath(job, join(root, ".git")) ? root : workspace, absolute);
}
