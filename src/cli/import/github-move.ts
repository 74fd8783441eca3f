// The move itself. The server remembers what has come, so a second run carries on where the first stopped.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { messageOf, Refusal, refuse } from "../../common/refusal.ts";
import type { LfsPointer } from "../../git/lfs-pointers.ts";
import { streamPack } from "../../git/packs.ts";
import { tagOf } from "../../git/refs.ts";
import { PULLS } from "../../git/update-refs.ts";
import * as records from "../../imports/github/records.ts";
import type { GitHub } from "../../imports/github/source/api.ts";
import type { Copy } from "../../imports/github/source/copy.ts";
import { type LongList, readLongList, readToLimit } from "../../imports/github/source/long-lists.ts";
import type { Settings } from "../../imports/github/source/settings.ts";
import type { importRecords, importRefs, startImport } from "../../operations/imports/all.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Progress } from "./progress.ts";

export type Receipt = { added: Record<string, number>; notes: string[] };
export type Started = OutputOf<typeof startImport>;

export type Move = {
  github: GitHub;
  copy: Copy;
  server: RepositoryClient;
  authors: Record<string, string>;
  progress: Progress;
  receipt: Receipt;
};

const OLDEST_FIRST = "sort=created&direction=asc";
const LFS_OBJECTS_AT_ONCE = 20;
const PULLS_AT_ONCE = 20;
/** GitHub has stopped its list at each of these. */
const RELEASE_LIST_LIMITS = [1000, 10_000];

/** GitHub lists pull requests among the issues too, and only there says who closed each. */
const ListedIssue = v.object({
  ...records.Issue.entries,
  pull_request: v.optional(v.unknown()),
  closed_by: records.Pull.entries.merged_by,
});

function tally<Reply extends Receipt>({ receipt }: Move, reply: Reply): Reply {
  for (const [kind, amount] of Object.entries(reply.added)) receipt.added[kind] = (receipt.added[kind] ?? 0) + amount;
  receipt.notes.push(...reply.notes);
  return reply;
}

async function send(move: Move, batch: Partial<records.Records>): Promise<OutputOf<typeof importRecords>> {
  const fields = { ...batch, authors: move.authors };
  const reply = tally(
    move,
    await move.server.post<OutputOf<typeof importRecords>>("/api/repos/import/records", fields),
  );
  move.progress.advance(Object.values(batch).flat().length);
  return reply;
}

/** Through a file, so that its size is known and none of it is held in memory. */
async function relay(move: Move, response: Response, path: string, fields: object, size?: number): Promise<unknown> {
  const file = Bun.file(join(move.copy.directory, "transfer"));
  await rm(String(file.name), { force: true });
  const written = await Bun.write(file, response);
  if (size !== undefined && written !== size) {
    refuse("gone", `${response.url} was cut short. Run this again to carry on.`);
  }
  return move.server.upload(path, fields, Bun.file(String(file.name)));
}

/** A file that is over the server's limit does not hold up the rest. */
async function relayFile(
  move: Move,
  what: string,
  size: number,
  response: Response,
  kind: string,
  fields: object,
): Promise<void> {
  try {
    tally(move, (await relay(move, response, `/api/repos/import/${kind}`, fields, size)) as Receipt);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "too_large")) throw error;
    move.receipt.notes.push(`${what} did not come. ${messageOf(error)}`);
  }
  move.progress.advance();
}

/** Returns the LFS objects that the server lacks. */
export async function moveHistory(
  move: Move,
  all: Map<string, string>,
  defaultBranch: string,
  { commits }: Started,
): Promise<LfsPointer[]> {
  const { copy, server } = move;
  const tips = [...new Set(all.values())];
  const held = new Set(commits);
  if (tips.some((sha) => !held.has(sha))) {
    await relay(move, new Response(await streamPack(copy.directory, tips, commits)), "/api/repos/import/pack", {});
  }
  const pointers = await copy.lfsPointers(tips);
  const refs = Object.fromEntries([...all].filter(([ref]) => !ref.startsWith(PULLS)));
  const fields = { refs, default_branch: defaultBranch, lfs_objects: pointers.map(({ oid }) => oid) };
  const reply = tally(move, await server.post<OutputOf<typeof importRefs>>("/api/repos/import/refs", fields));
  const missing = new Set(reply.missing_lfs_objects);
  return pointers.filter(({ oid }) => missing.has(oid));
}

export async function moveLfsObjects(move: Move, pointers: LfsPointer[]): Promise<void> {
  // A few at a time, because each link lasts only so long.
  for (let start = 0; start < pointers.length; start += LFS_OBJECTS_AT_ONCE) {
    const some = pointers.slice(start, start + LFS_OBJECTS_AT_ONCE);
    const plans = await move.copy.planLfsDownloads(some);
    for (const { oid, size } of some) {
      const link = plans.find((plan) => plan.oid === oid)?.actions?.download;
      const response =
        link && /^https?:/.test(link.href) ? await fetch(link.href, { headers: link.header }) : undefined;
      if (!response) move.receipt.notes.push(`GitHub does not have the LFS object ${oid}.`);
      else if (!response.ok) {
        refuse("gone", `The LFS object ${oid} answered ${response.status}. Run this again to carry on.`);
      } else await relayFile(move, `The LFS object ${oid}`, size, response, "lfs", { oid });
    }
  }
}

export async function moveSettings(move: Move, settings: Settings): Promise<void> {
  await send(move, settings.records);
}

function longList<Item extends { created_at: string; updated_at: string }>(
  { github, receipt }: Move,
  list: Omit<LongList<Item>, "note">,
): AsyncGenerator<Item[]> {
  return readLongList(github, { ...list, note: (line) => receipt.notes.push(line) });
}

/** Returns who closed each pull request. */
export async function moveIssues(move: Move): Promise<Map<number, records.User>> {
  const closers = new Map<number, records.User>();
  const pages = longList(move, { path: "/issues?state=all", shape: ListedIssue, idOf: ({ number }) => number });
  for await (const page of pages) {
    for (const { number, pull_request, closed_by } of page) if (pull_request) closers.set(number, closed_by);
    await send(move, { issues: page.filter(({ pull_request }) => !pull_request) });
  }
  return closers;
}

export async function movePulls(
  move: Move,
  closers: Map<number, records.User>,
  { closed_pulls }: Started,
): Promise<void> {
  const { github } = move;
  // Its reviews cost a request for each, which one that has come and is closed is spared.
  const done = new Set(closed_pulls);
  const take = async (page: records.Pull[]): Promise<void> => {
    const wanted = page.filter(({ number }) => !done.has(number));
    while (wanted.length > 0) {
      const pulls = wanted.splice(0, PULLS_AT_ONCE);
      for (const pull of pulls) {
        pull.reviews = await github.all(`/pulls/${pull.number}/reviews`, records.Review);
        pull.merged_by = closers.get(pull.number) ?? pull.merged_by;
        done.add(pull.number);
      }
      await send(move, { pulls });
    }
  };
  await readToLimit(github.pages(`/pulls?state=all&${OLDEST_FIRST}`, records.Pull), take);

  // The issues have named them all, however far this list went.
  for (const number of closers.keys().filter((each) => !done.has(each))) {
    const pull = await github.get(`/pulls/${number}`, records.Pull).catch(unlessMissing);
    if (pull) await take([pull]);
    else move.receipt.notes.push(`GitHub lists pull request #${number}, but no longer has it.`);
  }
}

export async function moveLabels(move: Move): Promise<void> {
  for await (const labels of move.github.pages("/labels", records.Label)) await send(move, { labels });
}

export async function moveComments(move: Move): Promise<void> {
  const idOf = ({ id }: { id: number }): number => id;
  for await (const comments of longList(move, { path: "/issues/comments", shape: records.Comment, idOf })) {
    await send(move, { comments });
  }
  for await (const review_comments of longList(move, { path: "/pulls/comments", shape: records.ReviewComment, idOf })) {
    await send(move, { review_comments });
  }
}

/** Oldest first. Those beyond the end of GitHub's list are asked for by their tags. */
async function listReleases({ github, receipt }: Move, refs: Iterable<string>): Promise<records.Release[]> {
  const listed: records.Release[] = [];
  const wasRefused = await readToLimit(github.pages("/releases", records.Release), (page) => listed.push(...page));
  if (!wasRefused && !RELEASE_LIST_LIMITS.includes(listed.length)) return listed.reverse();

  const known = new Set(listed.map(({ tag_name }) => tag_name));
  const older: records.Release[] = [];
  for (const tag of [...refs].flatMap((ref) => tagOf(ref) ?? []).filter((name) => !known.has(name))) {
    const release = await github.get(`/releases/tags/${encodeURIComponent(tag)}`, records.Release).catch(unlessMissing);
    if (release) older.push(release);
  }
  receipt.notes.push(
    `GitHub lists ${listed.length} releases. Others were found by their tags, which a draft cannot be.`,
  );
  return [...older.sort((a, b) => a.id - b.id), ...listed.reverse()];
}

export async function moveReleases(move: Move, refs: Iterable<string>): Promise<void> {
  const { github } = move;
  const releases = await listReleases(move, refs);
  const hasLatest = releases.some(({ draft, prerelease }) => !draft && !prerelease);
  const latest = hasLatest
    ? await github.get("/releases/latest", v.object({ id: v.number() })).catch(unlessMissing)
    : undefined;
  for (const release of releases) {
    const { missing_assets } = await send(move, { releases: [{ ...release, is_latest: release.id === latest?.id }] });
    const missing = release.assets.filter(({ id }) => missing_assets.includes(id));
    for (const { id, name, label, size, content_type: type } of missing) {
      const response = await github.download(`/releases/assets/${id}`);
      const fields = { release: release.id, id, name, label, type };
      await relayFile(move, `${name} of ${release.tag_name}`, size, response, "asset", fields);
    }
  }
}

export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof Refusal && error.code === "not_found")) throw error;
}
