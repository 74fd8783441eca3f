// `git push` starts four processes and makes three requests in order to send one. Where it is plain what that one would be,
// it is sent from here. The server does all that it does for any push.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { knownRefs } from "../../src/forge/refs.ts";
import { findRepository } from "../../src/forge/repositories.ts";
import { FLUSH, packet } from "../../src/git/packets.ts";
import { BRANCHES, NO_COMMIT } from "../../src/git/refs.ts";
import { cleanEnv } from "./shell.ts";

/** Where the branch is now, if the commit is one step on from what the server has, and no hook of the tree's would run. */
function plainStart({ instance: { app }, owner, name, tree }, ref, parent) {
  const stored = app && findRepository(app.db, owner, name);
  if (!stored || !ref.startsWith(BRANCHES) || existsSync(join(tree, ".git/hooks"))) return undefined;
  const refs = knownRefs(app.db, stored);
  if (refs.has(ref)) return refs.get(ref) === parent ? parent : undefined;
  return refs.values().some((sha) => sha === parent) ? NO_COMMIT : undefined;
}

/** Returns whether the branch has moved. If it has not, the push is for git to make, or to say why it is refused. */
export async function tryQuickPush(repository, ref, { sha, parent }) {
  const { instance, caller, path, tree } = repository;
  const before = plainStart(repository, ref, parent);
  if (!before) return false;

  const stdin = Buffer.from(`${sha}\n^${parent}\n`);
  const argv = ["git", "pack-objects", "--revs", "--stdout", "--thin", "--delta-base-offset", "--quiet"];
  const pack = await Bun.spawn(argv, { cwd: tree, env: cleanEnv(), stdin }).stdout.bytes();
  const response = await fetch(`${instance.url}${path}.git/git-receive-pack`, {
    method: "POST",
    headers: {
      authorization: `Basic ${btoa(`${caller.name}:${caller.token}`)}`,
      "content-type": "application/x-git-receive-pack-request",
    },
    body: Buffer.concat([packet(`${before} ${sha} ${ref}\0report-status side-band-64k`), FLUSH, pack]),
  });
  return (await response.text()).includes(`ok ${ref}\n`);
}
