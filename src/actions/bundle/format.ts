// The file that carries actions across an air gap: a tar, followed by the SHA-256 of that tar in hexadecimal.
// The tar holds manifest.json, a git pack for each repository and a gzipped tar for each tool.
import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { readTar, type TarEntry, writeTar } from "../../common/tar.ts";
import { validate } from "../../common/validate.ts";
import { isRefName, isSha } from "../../git/refs.ts";
import { ActionRequest } from "../../protocol/messages.ts";
import { OfferedTool } from "../../protocol/toolkit.ts";

const FORMAT = 1;
const MANIFEST = "manifest.json";
const DIGEST_LENGTH = 64;

const Sha = v.pipe(v.string(), v.check(isSha));
const RefName = v.pipe(v.string(), v.startsWith("refs/"), v.check(isRefName));

const PackedRepository = v.object({
  host: v.unwrap(ActionRequest.entries.host),
  repository: ActionRequest.entries.repository,
  /** Whether workflows named it without a host. */
  is_default: v.boolean(),
  refs: v.record(RefName, Sha),
  /** The commits whose parents were left out. */
  shallow: v.array(Sha),
  file: v.string(),
});
export type PackedRepository = v.InferOutput<typeof PackedRepository>;

const Manifest = v.object({
  format: v.literal(FORMAT, "was written by another release of reviewos"),
  repositories: v.array(PackedRepository),
  tools: v.array(v.object({ ...OfferedTool.entries, file: v.string() })),
});
export type Contents = Omit<v.InferOutput<typeof Manifest>, "format">;

export type Bundle = Contents & { sha256: string; open: (file: string) => Blob };

/** Returns the checksum. The file appears only once it is whole. */
export async function writeBundle(path: string, contents: Contents, open: Bundle["open"]): Promise<string> {
  const entries: TarEntry[] = [
    { name: MANIFEST, content: new Blob([JSON.stringify({ format: FORMAT, ...contents }, null, 2)]) },
    ...[...contents.repositories, ...contents.tools].map(({ file }) => ({ name: file, content: open(file) })),
  ];
  let sha256 = "";
  async function* checksummed(): AsyncGenerator<Uint8Array | string> {
    const hash = createHash("sha256");
    for await (const chunk of writeTar(entries)) {
      hash.update(chunk);
      yield chunk;
    }
    sha256 = hash.digest("hex");
    yield sha256;
  }
  const draft = `${path}.partial`;
  try {
    await pipeline(checksummed(), createWriteStream(draft, { flush: true }));
    await rename(draft, path);
    return sha256;
  } finally {
    await rm(draft, { force: true });
  }
}

export async function readBundle(path: string): Promise<Bundle> {
  const whole = Bun.file(path);
  if (!(await whole.exists())) refuse("not_found", `There is no file ${path}.`);
  const tarSize = Math.max(whole.size - DIGEST_LENGTH, 0);
  const hash = createHash("sha256");
  for await (const chunk of whole.slice(0, tarSize).stream()) hash.update(chunk);
  const sha256 = hash.digest("hex");
  if (sha256 !== (await whole.slice(tarSize).text())) {
    const causes = `It is damaged, cut short, or not from "reviewos actions export"`;
    refuse("conflict", `${path} does not match its checksum. ${causes}. Nothing was imported.`);
  }

  const files = new Map<string, Blob>();
  for await (const { name, start, size } of readTar(whole.slice(0, tarSize))) {
    files.set(name, whole.slice(start, start + size));
  }
  const open = (file: string): Blob => files.get(file) ?? refuse("conflict", `${path} does not hold ${file}.`);
  return { ...validate(Manifest, await new Response(open(MANIFEST)).json()), sha256, open };
}
