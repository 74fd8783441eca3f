// A token of this instance is refused by github.com, and must not go there. The operator may give one that works.
import type { Folders } from "../job/folders.ts";
import type { Job } from "../job/job.ts";
import type { Variables } from "../machine/machine.ts";

/** Any credential that an instance issues: a job's token, a person's, a runner's. */
export const CREDENTIAL_PATTERN = "rv[a-z]_[0-9a-f]{48}";

/** The programs that read these send them to github.com, whatever server they run under. */
export const GITHUB_COM_VARIABLES = [
  "AQUA_GITHUB_TOKEN",
  "GITHUB_COM_TOKEN",
  "HOMEBREW_GITHUB_API_TOKEN",
  "MISE_GITHUB_TOKEN",
  "UV_GITHUB_TOKEN",
];

const OUR_CREDENTIAL = new RegExp(CREDENTIAL_PATTERN);
const githubTokens = new WeakMap<Folders, string>();

export function isOurCredential(text = ""): boolean {
  return OUR_CREDENTIAL.test(text);
}

export function keepGithubToken({ folders, journal }: Job, token: string): void {
  journal.masker.add(token);
  journal.masker.add(btoa(`x-access-token:${token}`));
  githubTokens.set(folders, token);
}

/** Known from the job's first action on. */
export function githubTokenOf({ folders }: Job): string | undefined {
  return githubTokens.get(folders);
}

/** A new value for each variable that would take a token of ours to github.com. */
export function githubComVariables(job: Job, env: Variables): Variables {
  const mistaken = GITHUB_COM_VARIABLES.filter((name) => isOurCredential(env[name]));
  return Object.fromEntries(mistaken.map((name) => [name, githubTokenOf(job) ?? ""]));
}
