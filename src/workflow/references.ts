// What a `uses:` can point at.

export type RemoteReference = { kind: "remote"; host?: string; owner: string; name: string; path: string; ref: string };

export type ActionReference =
  /** `./path`, in the job's workspace. */
  | { kind: "workspace"; path: string }
  /** `$/path`, in the repository and commit of the file that says so. */
  | { kind: "self"; path: string }
  | { kind: "image"; image: string }
  | RemoteReference;

export type WorkflowReference = { kind: "self"; path: string } | RemoteReference;

const REMOTE = /^(?:https?:\/\/([\w.-]+(?::\d+)?)\/)?(\w[\w.-]*)\/([\w.-]+)(?:\/([^@]*))?@([^\s-]\S*)$/;

export function parseActionReference(uses: string): ActionReference | undefined {
  if (uses.includes("${{")) return undefined;
  if (uses.startsWith("docker://")) return { kind: "image", image: uses.slice("docker://".length) };
  if (/^\.[/\\]/.test(uses)) return { kind: "workspace", path: uses.slice(2).replaceAll("\\", "/") };
  if (uses.split(/[/@]/).some((part) => part === "..")) return undefined;
  if (uses.startsWith("$/")) return uses.includes("@") ? undefined : { kind: "self", path: uses.slice(2) };

  const [, host, owner, name, path = "", ref] = REMOTE.exec(uses) ?? [];
  return owner && name && ref && name !== "." ? { kind: "remote", host, owner, name, path, ref } : undefined;
}

export function parseWorkflowReference(uses: string): WorkflowReference | undefined {
  const reference = parseActionReference(uses);
  if (!reference || reference.kind === "image" || !isWorkflowPath(reference.path)) return undefined;
  if (reference.kind !== "remote") return { kind: "self", path: reference.path };
  return reference.host ? undefined : reference;
}

export const OUR_WORKFLOW_FOLDERS = [".reviewos/workflows", ".github/workflows"];

/** In order of preference: the first that holds a workflow replaces the others. */
export const WORKFLOW_FOLDERS = [...OUR_WORKFLOW_FOLDERS, ".forgejo/workflows", ".gitea/workflows"];

export function isWorkflowPath(path: string): boolean {
  return WORKFLOW_FOLDERS.some(
    (folder) => path.startsWith(folder) && /^\/[^/]+\.ya?ml$/i.test(path.slice(folder.length)),
  );
}

/** Of a repository's files, the workflows that count. */
export function chooseWorkflowPaths(paths: string[]): string[] {
  const workflows = paths.filter(isWorkflowPath).sort();
  const folder = WORKFLOW_FOLDERS.find((candidate) => workflows.some((path) => path.startsWith(candidate)));
  return workflows.filter((path) => folder && path.startsWith(folder));
}

/** Whether it is the action at the root of that repository, whose `owner/name` is given in lower case. */
export function isActionNamed(reference: ActionReference | undefined, fullName: string): boolean {
  if (reference?.kind !== "remote" || reference.path) return false;
  return `${reference.owner}/${reference.name}`.toLowerCase() === fullName;
}

/** The runner can stand in for this one, and record its reports on the server. */
export function isCodecovAction(reference: ActionReference | undefined): boolean {
  return isActionNamed(reference, "codecov/codecov-action");
}

export function isCheckoutAction(uses: string): boolean {
  return /^(https?:\/\/[^/]+\/)?actions\/checkout@/i.test(uses);
}
