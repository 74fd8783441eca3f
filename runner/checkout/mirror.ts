// The runner keeps what it has fetched, so that only what is new crosses the network. A repository has a mirror for
// each depth, because a fetch to one depth would cut short the history that another job is reading.
import { existsSync, mkdtempSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { initBare, listRefs } from "../../src/git/refs.ts";
import { GitError, type GitOptions, tryGit } from "../../src/git/spawn.ts";
import { keptFolder } from "../housekeeping.ts";
import type { Job } from "../job/job.ts";
import { lockMirror } from "./mirror-lock.ts";
import { withoutProgress } from "./outages.ts";
import type { FetchPlan } from "./plan.ts";

/** How many of the commits that jobs have asked for keep a ref, and so are told to the server as already here. */
const RECENT_COMMITS = 32;

/** What a fetch brought. It stays true while other jobs go on fetching. */
export type Snapshot = {
  objects: string;
  /** Those under the plan's prefixes, by their names on the server. */
  refs: Map<string, string>;
  /** The commits whose parents are left out. */
  shallow: string[];
};

export type MirrorFetch = { url: string; plan: FetchPlan; options: GitOptions & { signal: AbortSignal } };
type UseSnapshot = (snapshot: Snapshot) => Promise<void>;

/** Always asks the server, even for a commit that the mirror has: that is what checks the token. */
export async function fetchThroughMirror(job: Job, fetch: MirrorFetch, use: UseSnapshot): Promise<void> {
  const snapshot = await refresh(mirrorFor(job, fetch), fetch);
  await use(snapshot ?? (await fetchInto(draftFolder(job), fetch)));
}

/**
 * Starts from nothing, and replaces the mirror only once that has worked. So whatever was wrong with the old one is
 * mended, and a job that fails for a reason of its own costs the others nothing.
 */
export async function rebuildMirror(job: Job, fetch: MirrorFetch, use: UseSnapshot): Promise<void> {
  const draft = draftFolder(job);
  await use(await fetchInto(draft, fetch));

  const mirror = mirrorFor(job, fetch);
  // The damage may be to the lock itself.
  using lock = await lockMirror(mirror, fetch.options.signal).catch(() => null);
  if (lock === undefined) return;
  try {
    renameSync(mirror, join(draftFolder(job), "damaged"));
    renameSync(draft, mirror);
  } catch {
    // Another job has begun a new mirror in that moment.
  }
}

function mirrorFor(job: Job, { url, plan }: MirrorFetch): string {
  const name = Bun.SHA256.hash(url.toLowerCase(), "hex").slice(0, 24);
  return keptFolder(job, "mirrors", plan.depth > 0 ? `${name}-depth-${plan.depth}.git` : `${name}.git`);
}

/** It goes with the job's folder, however the job ends. */
function draftFolder({ folders }: Job): string {
  return mkdtempSync(join(folders.hidden, "mirror-"));
}

/** Nothing if another job's fetch has the mirror and has gone silent. */
async function refresh(mirror: string, fetch: MirrorFetch): Promise<Snapshot | undefined> {
  using lock = await lockMirror(mirror, fetch.options.signal);
  return lock && (await fetchInto(mirror, { ...fetch, options: { ...fetch.options, onProgress: lock.showProgress } }));
}

async function fetchInto(mirror: string, { url, plan, options }: MirrorFetch): Promise<Snapshot> {
  const { ref, object, prefixes, depth } = plan;
  if (!existsSync(join(mirror, "HEAD"))) await initBare(mirror);
  // Without this, git would take a damaged mirror for a folder of whatever repository lies above it.
  const env = { GIT_DIR: "." };
  // Git reports no progress while it unpacks, so it is made to keep every pack.
  const config = { ...options.config, "fetch.unpackLimit": "1" };
  const flags = ["--progress", "--prune", "--no-tags", "--update-shallow", "--no-auto-gc", "--no-write-fetch-head"];
  const refspecs = [
    `+${object}:refs/recent/${Bun.hash.crc32(ref || object) % RECENT_COMMITS}`,
    ...prefixes.map((prefix) => `+${prefix}*:${prefix}*`),
  ];
  const args = ["fetch", ...flags, ...(depth > 0 ? [`--depth=${depth}`] : []), "--", url, ...refspecs];
  const { status, stderr } = await tryGit(mirror, args, { ...options, env, config });
  if (status !== 0) throw new GitError(`git fetch failed: ${withoutProgress(stderr) || `exit status ${status}`}`);

  const patterns = prefixes.flatMap((prefix) => [`${prefix}*`, `${prefix}*/**`]);
  const refs = patterns.length > 0 ? await listRefs(mirror, { prefixes: patterns, env }) : new Map();
  const shallowFile = join(mirror, "shallow");
  const shallow = existsSync(shallowFile) ? readFileSync(shallowFile, "utf8").split("\n").filter(Boolean) : [];
  return { objects: join(mirror, "objects"), refs, shallow };
}
