// Annotations, from the two forms in which a step can give one.
import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Annotation } from "../../src/protocol/messages.ts";
import type { WorkflowCommand } from "./command-syntax.ts";
import type { Match } from "./matchers.ts";

export function fromCommand(
  workspace: string,
  level: Annotation["level"],
  { properties, data }: WorkflowCommand,
): Annotation {
  const { file, title, line, endline, col, endcolumn } = properties;
  return {
    level,
    message: data,
    title,
    path: file && (repositoryPath(workspace, resolve(workspace, file)) ?? file),
    line: position(line ?? endline),
    end_line: position(endline),
    column: position(col ?? endcolumn),
    end_column: position(endcolumn),
  };
}

/** Nothing if the severity is not one of ours. A file that is not in the checkout is dropped from the finding. */
export function fromMatch(workspace: string, match: Match): Annotation | undefined {
  const { file, fromPath, severity = "error", message = "", code } = match;
  const level = (["error", "warning", "notice"] as const).find((known) => known === severity.toLowerCase());
  const absolute = file && resolve(workspace, fromPath ? dirname(fromPath) : "", file.trim());
  if (!level) return undefined;
  return {
    level,
    message,
    title: code,
    path: absolute && existsSync(absolute) ? repositoryPath(workspace, absolute) : undefined,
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
function repositoryPath(workspace: string, absolute: string): string | undefined {
  if (!absolute.startsWith(`${workspace}/`)) return undefined;
  let root = workspace;
  for (const segment of relative(workspace, dirname(absolute)).split("/")) {
    if (existsSync(join(root, ".git"))) break;
    root = join(root, segment);
  }
  return relative(existsSync(join(root, ".git")) ? root : workspace, absolute);
}
