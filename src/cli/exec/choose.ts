import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { type Choice, chooseAmong } from "../../engine/dispatch/choose.ts";
import { versionOf } from "../../engine/records/versions.ts";
import { readWorkflowFile, repositoryWorkflows } from "../workflow-files.ts";
import type { ExecOptions } from "./options.ts";

/** `named` may be the path of a file anywhere. */
export async function chooseWorkflows(
  root: string,
  named: string | undefined,
  { event, job }: ExecOptions,
): Promise<Choice[]> {
  const isPath = named !== undefined && statSync(named, { throwIfNoEntry: false })?.isFile();
  const paths = isPath ? [resolve(named)] : repositoryWorkflows(root);
  const files = await Promise.all(
    paths.map(async (path) => ({ path: relative(root, path), version: versionOf(await readWorkflowFile(path)) })),
  );
  return chooseAmong(files, { workflow: isPath ? undefined : named, event, jobs: job });
}
