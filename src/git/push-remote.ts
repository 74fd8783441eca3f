// Pushing to another host.
import { BRANCHES, TAGS } from "./refs.ts";
import { GitError, type GitOptions, git, tryGit } from "./spawn.ts";

/** Without a `sha` the ref is deleted. With a `lease` it is overwritten, but only if it is still there. Otherwise it can only move forward. */
export type RefPush = { ref: string; sha?: string; lease?: string };

export async function listRemoteRefs(
  directory: string,
  url: string,
  options: GitOptions,
): Promise<Map<string, string>> {
  const listing = await git(
    directory,
    ["ls-remote", "--refs", "--end-of-options", url, `${BRANCHES}*`, `${TAGS}*`],
    options,
  );
  const refs = [...listing.matchAll(/^(\w+)\t(refs\/(?:heads|tags)\/.+)$/gm)];
  return new Map(refs.map(([, sha = "", ref = ""]) => [ref, sha]));
}

/** Returns git's reason for each ref that the other side did not take. */
export async function pushRefs(
  directory: string,
  url: string,
  pushes: RefPush[],
  options: GitOptions,
): Promise<Map<string, string>> {
  const leases = pushes.flatMap(({ ref, lease }) => (lease ? `--force-with-lease=${ref}:${lease}` : []));
  const refspecs = pushes.map(({ ref, sha = "" }) => `${sha}:${ref}`);
  // Its progress is what shows that it has not hung.
  const flags = ["--porcelain", "--progress", "--no-verify", ...leases, "--end-of-options"];
  const { stdout, stderr } = await tryGit(directory, ["push", ...flags, url, ...refspecs], options);
  const lines = [...stdout.toString().matchAll(/^(.)\t[^:]*:(\S+)\t(.*)$/gm)];
  if (lines.length < pushes.length)
    throw new GitError(
      stderr
        .trim()
        .split(/[\r\n]/)
        .slice(-3)
        .join(" "),
    );
  return new Map(lines.filter(([, mark]) => mark === "!").map(([, , ref = "", reason = ""]) => [ref, reason]));
}
