// The stages of a move that carry bytes: the history, LFS objects and releases.

import { chunksOf } from "../../common/chunks.ts";
import { refuse } from "../../common/refusal.ts";
import type { LfsPointer } from "../../git/lfs-pointers.ts";
import { streamPack } from "../../git/packs.ts";
import { PULLS } from "../../git/update-refs.ts";
import type { importRefs } from "../../operations/imports/all.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { Move } from "./move.ts";
import type { ImageMover } from "./move-images.ts";
import { moveRemovals } from "./move-removals.ts";

const LFS_OBJECTS_AT_ONCE = 20;

export class HistoryMover {
  /** With the heads of pull requests. */
  refs: Map<string, string> = new Map();

  /** `held` are commits that the server has. */
  constructor(
    private readonly move: Move,
    private held: string[],
  ) {}

  async fetch(): Promise<true> {
    this.refs = await this.move.copy.fetchEverything();
    return true;
  }

  /** Returns the LFS objects that the server lacks. */
  async send(): Promise<LfsPointer[]> {
    const { move, refs: all } = this;
    const tips = [...new Set(all.values())];
    const held = new Set(this.held);
    if (tips.some((sha) => !held.has(sha))) {
      await move.relay(new Response(await streamPack(move.copy.directory, tips, this.held)), "pack", {});
      this.held = [...held.union(new Set(tips))];
    }
    const pointers = await move.copy.lfsPointers(tips);
    const reply = await move.post<OutputOf<typeof importRefs>>("refs", {
      refs: Object.fromEntries([...all].filter(([ref]) => !ref.startsWith(PULLS))),
      prune: true,
      default_branch: move.source.repository.defaultBranch,
      lfs_objects: pointers.map(({ oid }) => oid),
    });
    const missing = new Set(reply.missing_lfs_objects);
    return pointers.filter(({ oid }) => missing.has(oid));
  }
}

export async function moveLfsObjects(move: Move, pointers: LfsPointer[]): Promise<void> {
  const { outcome } = move;
  // A few at a time, because each link lasts only so long.
  for (const some of chunksOf(pointers, LFS_OBJECTS_AT_ONCE)) {
    const plans = await move.copy.planLfsDownloads(some);
    for (const { oid, size } of some) {
      const link = plans.find((plan) => plan.oid === oid)?.actions?.download;
      if (!link || !/^https?:/.test(link.href)) {
        outcome.note(`${move.source.api.host.name} does not have the LFS object ${oid}.`);
        continue;
      }
      await outcome.attempt(`The LFS object ${oid}`, async () => {
        const response = await fetch(link.href, { headers: link.header });
        if (!response.ok) refuse("gone", `It answered ${response.status}.`);
        await move.relayFile(response, "lfs", { oid }, size);
        move.progress.advance();
      });
    }
  }
}

export async function moveReleases(move: Move, images: ImageMover, refs: Iterable<string>): Promise<void> {
  const releases = await move.source.releases(refs);
  for (const release of releases) {
    await images.bring([release]);
    const { missing_assets } = await move.send("releases", [release]);
    const missing = release.assets.filter(({ id }) => missing_assets.includes(id));
    for (const { id, name, label, size, content_type: type } of missing) {
      await move.outcome.attempt(`${name} of ${release.tag_name}`, async () => {
        const fields = { release: release.id, id, name, label, type };
        await move.relayFile(await move.source.downloadAsset(id), "asset", fields, size);
        move.progress.advance();
      });
    }
  }
  // Neither host says that it is hiding drafts, so only seeing one proves that it is not.
  const seesDrafts = releases.some(({ draft }) => draft);
  const { api, repository } = move.source;
  if (!seesDrafts && !repository.isKnownToWrite) {
    move.outcome.note(
      `If it has draft releases, they did not come: ${api.host.name} shows them only to a token that can write.`,
    );
  }
  await moveRemovals(move, "release", new Set(releases.map(({ id }) => id)), !seesDrafts);
}
