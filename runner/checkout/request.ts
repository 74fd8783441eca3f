import { sparsePatterns } from "../../src/workflow/reuse-paths.ts";
import type { Job } from "../job/job.ts";

export type SshAccess = { key: string; knownHosts: string; isStrict: boolean; user: string };

/** What is to be checked out, and how. */
export type CheckoutRequest = {
  repository: string;
  /** The origin of the server that has it, if that is not the job's own. */
  otherServer?: string;
  /** As the job sees it. */
  folder: string;
  /** A branch, tag or full ref. Empty for the default branch, or for a commit by itself. */
  ref: string;
  /** The commit to take, although the ref may have moved on since. */
  commit?: string;
  /** Fail if `ref` is a tag that no longer leads to `commit`. */
  refusesMovedTag?: boolean;
  token?: string;
  ssh?: SshAccess;
  /** Where the credentials stay for later steps: in the repository's settings, or in a file that those include. */
  persist?: "config" | "file";
  /** 0 is the whole history, with every branch and tag. */
  depth: number;
  tags?: boolean;
  filter?: string;
  sparse?: { patterns: string[]; cone: boolean };
  submodules?: "top" | "recursive";
  lfs?: boolean;
  clean?: boolean;
  safeDirectory?: boolean;
  /** For a job with no checkout step: what hooks have put in the folder stays, and `exec` may lend its objects. */
  isImplicit?: boolean;
};

/** The addresses of the job's server: the one that the runner uses, and then the public one if that differs. */
export function ownServers({ settings, assignment }: Job): string[] {
  const addresses = [settings.url, String(assignment.contexts.github.server_url)];
  return [...new Set(addresses.map((address) => new URL(address).origin))];
}

export function serversOf(job: Job, { otherServer }: CheckoutRequest): string[] {
  return otherServer ? [otherServer] : ownServers(job);
}

/** The address of the checkout's `origin`. */
export function remoteUrl(job: Job, request: CheckoutRequest): string {
  const { repository, ssh } = request;
  const servers = serversOf(job, request);
  return ssh
    ? `${ssh.user}@${new URL(servers.at(-1) ?? "").hostname}:${repository}.git`
    : `${servers[0]}/${repository}`;
}

export function ownCommit({ assignment }: Job): Required<Pick<CheckoutRequest, "repository" | "ref" | "commit">> {
  const { repository, ref, sha } = assignment.contexts.github;
  return { repository: String(repository), ref: String(ref), commit: String(sha) };
}

/** For a job with `reuse.paths`. Its key is of those files alone, so it must not be able to read any other. */
export function narrowing({ assignment }: Job): CheckoutRequest["sparse"] {
  const reuse = assignment.job.reviewos?.reuse;
  return typeof reuse === "object" ? { patterns: sparsePatterns(reuse.paths), cone: false } : undefined;
}
