// A release's files, on their way to and from this machine.
import { lstatSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { refuse } from "../../common/refusal.ts";
import { byteSize } from "../../common/sizes.ts";
import { oneOf, quote, suggest } from "../../common/words.ts";
import type { AssetSummary, ReleaseSummary } from "../../operations/releases/shapes.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Action } from "../client/commands.ts";
import { saveDownload } from "../client/download.ts";
import { harmless, showProgress, table } from "../terminal.ts";
import { fetchRelease, RELEASES } from "./find.ts";

const ASSETS = `${RELEASES}/assets`;

type LocalFile = { path: string; name: string };

/** Checked before anything is sent. */
export function localFiles(paths: string[]): LocalFile[] {
  const files = paths.map((path) => ({ path, name: basename(path) }));
  for (const { path, name } of files) {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) refuse("invalid", `${path} is not a file.`);
    if (files.filter((other) => other.name === name).length > 1)
      refuse("invalid", `Two of the files are named ${quote(name)}.`);
  }
  return files;
}

export async function uploadFiles(
  client: RepositoryClient,
  release: ReleaseSummary,
  files: LocalFile[],
): Promise<AssetSummary[]> {
  const assets: AssetSummary[] = [];
  try {
    for (const file of files) {
      showProgress(`Uploading ${file.name}`);
      assets.push(await uploadFile(client, release, file));
    }
  } finally {
    showProgress("");
  }
  return assets;
}

/** A file that is replaced goes only once its successor has arrived. */
async function uploadFile(
  client: RepositoryClient,
  release: ReleaseSummary,
  { path, name }: LocalFile,
): Promise<AssetSummary> {
  type One = { asset: AssetSummary };
  const old = release.assets.find((asset) => asset.name === name);
  const file = Bun.file(path);
  const fields = { release: release.id, name: old ? `upload-${crypto.randomUUID()}` : name, type: file.type };
  const { asset } = await client.upload<One>(ASSETS, fields, file);
  if (!old) return asset;
  await client.post(`${ASSETS}/delete`, { asset: old.id });
  return (await client.post<One>(`${ASSETS}/update`, { asset: asset.id, name, label: old.label })).asset;
}

export const upload: Action = async (client, { clobber }, tag, ...paths) => {
  const files = localFiles(paths);
  const release = await fetchRelease(client, tag);
  const taken = files.find(({ name }) => release.assets.some((asset) => asset.name === name));
  if (taken && !clobber) refuse("conflict", `${tag} already has ${quote(taken.name)}. Pass --clobber to replace it.`);
  const assets = await uploadFiles(client, release, files);
  return { data: { assets }, text: assets.map(({ url }) => url).join("\n") };
};

export const download: Action = async (client, options, tag) => {
  const { pattern: patterns, dir, clobber } = options as { pattern?: string[]; dir: string; clobber?: boolean };
  const release = await fetchRelease(client, tag);
  const wanted = release.assets.filter(({ name }) => patterns?.some((each) => new Bun.Glob(each).match(name)) ?? true);
  if (wanted.length === 0) {
    refuse("not_found", `${harmless(release.tag)} has no file${patterns ? ` that matches ${oneOf(patterns)}` : "s"}.`);
  }
  const assets = wanted.map((asset) => ({ ...asset, path: join(dir, asset.name) }));
  for (const { name, path } of assets) {
    if (/^\.*$|[/\\]/.test(name))
      refuse("conflict", `${quote(harmless(name))} is not a name that a file can be saved under.`);
    if (!clobber && lstatSync(path, { throwIfNoEntry: false }))
      refuse("conflict", `${path} exists. Pass --dir or --clobber.`);
  }
  for (const asset of assets) await save(client, asset, asset.path);
  return { data: { assets }, text: harmless(table(assets.map(({ path, size }) => [path, byteSize(size)]))) };
};

async function save(client: RepositoryClient, asset: AssetSummary, path: string): Promise<void> {
  const response = await client.send("GET", `${ASSETS}/download`, { asset: asset.id });
  await saveDownload(response, asset, path);
}

export const deleteFile: Action = async (client, _options, tag, name = "") => {
  const { assets } = await fetchRelease(client, tag);
  const names = assets.map((each) => each.name);
  const asset = assets.find((each) => each.name === name);
  if (!asset)
    refuse("not_found", `${tag} has no file ${quote(name)}. ${names.length > 0 ? suggest(name, names) : ""}`.trim());
  return { data: await client.post(`${ASSETS}/delete`, { asset: asset.id }), text: `Deleted ${name} from ${tag}.` };
};
