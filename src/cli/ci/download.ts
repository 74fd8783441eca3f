import { lstatSync } from "node:fs";
import { join } from "node:path";
import { refuse } from "../../common/refusal.ts";
import { byteSize } from "../../common/sizes.ts";
import { quote, suggest } from "../../common/words.ts";
import type { ArtifactSummary } from "../../operations/artifacts/artifacts.ts";
import { checkArtifactPath } from "../../results/artifacts/artifacts.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Action } from "../client/commands.ts";
import { saveDownload } from "../client/download.ts";
import { table } from "../terminal.ts";
import { unzipArtifact } from "../unzip.ts";
import { fetchRun, RUNS } from "./runs.ts";

async function artifactsOf(client: RepositoryClient, given?: string): Promise<ArtifactSummary[]> {
  const number = given ?? (await fetchRun(client)).number;
  return (await client.get<{ artifacts: ArtifactSummary[] }>(`${RUNS}/artifacts`, { number })).artifacts;
}

export const listArtifacts: Action = async (client, _options, number) => {
  const artifacts = await artifactsOf(client, number);
  const rows = artifacts.map(({ name, size, expired, expires_at }) => {
    return [name, byteSize(size), expired ? "expired" : `until ${expires_at.slice(0, 10)}`];
  });
  return { data: { artifacts }, text: table(rows) || "The run has no artifacts." };
};

export const download: Action = async (client, options, number) => {
  const { name: names, dir } = options as { name?: string[]; dir: string };
  const all = await artifactsOf(client, number);
  const known = all.map(({ name }) => name);
  if (all.length === 0) refuse("not_found", "The run has no artifacts.");
  for (const name of names?.filter((each) => !known.includes(each)) ?? []) {
    refuse("not_found", `The run has no artifact ${quote(name)}. ${suggest(name, known)}`);
  }

  const wanted = all.filter(({ name, expired }) => (names ? names.includes(name) : !expired));
  if (wanted.length === 0) refuse("gone", "The run's artifacts have expired.");
  const artifacts = wanted.map((artifact) => ({ ...artifact, path: join(dir, artifact.name) }));
  for (const { name, path } of artifacts) {
    checkArtifactPath(name, Infinity);
    if (lstatSync(path, { throwIfNoEntry: false })) refuse("conflict", `${path} exists. Move it, or pass --dir.`);
  }
  for (const artifact of artifacts) await save(client, artifact, artifact.path);
  return { data: { artifacts }, text: table(artifacts.map(({ path, size }) => [path, byteSize(size)])) };
};

async function save(client: RepositoryClient, artifact: ArtifactSummary, path: string): Promise<void> {
  const response = await client.send("GET", "/api/repos/artifacts/download", { artifact: artifact.id });
  await saveDownload(response, artifact, path, artifact.packed ? unzipArtifact : undefined);
}
