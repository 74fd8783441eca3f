// The far side of an air gap. What is imported goes into the mirrors, beside whatever they already hold.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { initBare } from "../../git/refs.ts";
import { git } from "../../git/spawn.ts";
import { updateRefs } from "../../git/update-refs.ts";
import type { App } from "../../store/app.ts";
import { changeMirror, mirrorAt, recordUse } from "../mirrors.ts";
import { saveTool } from "../tools.ts";
import { fetchRefs } from "../upstream.ts";
import type { Bundle, PackedRepository } from "./format.ts";

export async function importBundle(app: App, { repositories, tools, open }: Bundle): Promise<void> {
  for (const packed of repositories) await importRepository(app, packed, open(packed.file));
  for (const { file, ...tool } of tools) await saveTool(app, tool, open(file));
}

async function importRepository(app: App, packed: PackedRepository, pack: Blob): Promise<void> {
  const mirror = mirrorAt(app, packed.host, packed.repository);
  // By way of a repository of its own, so that git works out which history the mirror still lacks.
  const staging = await mkdtemp(join(app.folder, "import-"));
  try {
    await unpack(staging, packed, pack);
    await changeMirror(app, mirror, () =>
      fetchRefs({ directory: mirror.directory, url: staging }, [], ["+refs/*:refs/*"]),
    );
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  app.db.transaction(() => {
    recordUse(app, mirror);
    if (!packed.is_default) return;
    app.db.run("UPDATE action_mirrors SET isImportedDefault = (host = $host) WHERE repository = $repository", mirror);
  });
}

async function unpack(directory: string, { refs, shallow }: PackedRepository, pack: Blob): Promise<void> {
  await initBare(directory);
  if (shallow.length > 0) await writeFile(join(directory, "shallow"), `${shallow.join("\n")}\n`);
  await git(directory, ["index-pack", "--stdin"], { input: pack.stream() });
  await updateRefs(directory, Object.entries(refs));
}
