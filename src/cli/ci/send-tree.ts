// Gives the server a working tree, by sending the git objects that it lacks.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chunksOf } from "../../common/chunks.ts";
import { MOST_OBJECTS_ASKED_ABOUT } from "../../git/packs.ts";
import { initBare } from "../../git/refs.ts";
import { type WorkingTree, writeTreeInto } from "../../git/snapshot.ts";
import { git } from "../../git/spawn.ts";
import type { RepositoryClient } from "../api-client.ts";

const COMMITS_ASKED_FIRST = 64;

export type SentTree = { tree: string; title: string; changed: string[]; bytes: number };

export async function sendTree(client: RepositoryClient, working: WorkingTree): Promise<SentTree> {
  const bare = await mkdtemp(join(tmpdir(), "reviewos-try-"));
  try {
    await initBare(bare);
    const head = working.history?.head;
    // It has borrowed the history by the time that it first waits.
    const writing = writeTreeInto(bare, working);
    const [{ treeId, changed }, held, subject] = await Promise.all([
      writing,
      head ? commitsHeld(client, bare, head.commit) : [],
      head ? git(bare, ["log", "-1", "--format=%s", head.commit]) : "",
    ]);
    const bytes = await sendMissing(client, bare, [treeId, ...(head ? [head.commit] : [])], held);
    const title = treeId === head?.tree ? subject.trim() : `Uncommitted changes on ${working.branch}`;
    return { tree: treeId, title: title.slice(0, 255), changed, bytes };
  } finally {
    await rm(bare, { recursive: true, force: true });
  }
}

/** The newest of the commits behind `head` that the server has. It has all of their history too. */
async function commitsHeld(client: RepositoryClient, bare: string, head: string): Promise<string[]> {
  for (let skipped = 0, count = COMMITS_ASKED_FIRST; ; skipped += count, count = MOST_OBJECTS_ASKED_ABOUT) {
    const commits = linesOf(await git(bare, ["rev-list", `--skip=${skipped}`, `--max-count=${count}`, head]));
    const held = new Set(commits).difference(await missingOf(client, commits));
    if (held.size > 0 || commits.length < count) return [...held].slice(0, COMMITS_ASKED_FIRST);
  }
}

/** Returns the size of what was sent. The server is asked about each object, since an earlier try has brought most. */
async function sendMissing(client: RepositoryClient, bare: string, wanted: string[], held: string[]): Promise<number> {
  // Git leaves out a commit's files only if it walks a child of that commit, so the newest one's tree is named too.
  const known = [...held, ...held.slice(0, 1).map((sha) => `${sha}^{tree}`)];
  const input = [...wanted, ...known.map((name) => `^${name}`), ""].join("\n");
  const candidates = linesOf(await git(bare, ["rev-list", "--objects", "--stdin"], { input }));
  const idOf = (line: string): string => line.slice(0, 40);
  const missing = await missingOf(client, candidates.map(idOf));
  if (missing.size === 0) return 0;

  const objects = [...candidates.filter((line) => missing.has(idOf(line))), ""].join("\n");
  const name = await git(bare, ["pack-objects", "--quiet", "--delta-base-offset", "sent"], { input: objects });
  const pack = Bun.file(join(bare, `sent-${name.trim()}.pack`));
  await client.upload("/api/repos/try/objects", {}, pack);
  return pack.size;
}

async function missingOf(client: RepositoryClient, all: string[]): Promise<Set<string>> {
  const found = new Set<string>();
  for (const objects of chunksOf(all, MOST_OBJECTS_ASKED_ABOUT)) {
    const { missing } = await client.post<{ missing: string[] }>("/api/repos/try/missing", { objects });
    for (const sha of missing) found.add(sha);
  }
  return found;
}

function linesOf(text: string): string[] {
  return text.split("\n").filter(Boolean);
}
