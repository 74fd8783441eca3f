// A plugin's files, out of git and into the database.
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { isTreePath, listTreeDeep, readBlobs } from "../../git/trees.ts";
import type { PluginFiles } from "../../protocol/plugins.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { parsePlugin } from "../../workflow/parse.ts";
import { formatProblem } from "../../workflow/problem.ts";
import type { PluginManifest } from "../../workflow/schema/plugin.ts";

const MANIFESTS = ["plugin.yml", "plugin.yaml"];

/** All of a plugin that reaches a runner. Its tests and documents stay behind. */
export const PLUGIN_PARTS: string[] = [...MANIFESTS, "hooks", "lib", "bin"];

const MOST_FILES = 200;
const LARGEST_BYTES = MIB;

/** A plugin as it was at one moment. `digest` finds its files. */
export type Plugin = { manifest: PluginManifest; digest: string; sha?: string; isPinned: boolean };

/** A plugin with its parameters filled in. */
export type PluginInUse = { reference: string; plugin: Plugin; parameters: Record<string, string> };

export async function readPluginFiles(
  reference: string,
  directory: string,
  sha: string,
  folder: string,
): Promise<PluginFiles> {
  const prefix = folder && `${folder}/`;
  const paths = PLUGIN_PARTS.map((part) => prefix + part);
  const entries = await listTreeDeep(directory, sha, paths);
  if (!entries || entries.length > MOST_FILES || entries.reduce((sum, { size }) => sum + size, 0) > LARGEST_BYTES) {
    refuse("too_large", `The plugin ${reference} is over the limit of ${MOST_FILES} files and 1 MiB.`);
  }
  // git will store a path with ".." in it, though it would never check one out.
  const odd = entries.find(({ mode, path }) => !mode.startsWith("100") || !isTreePath(path));
  if (odd) refuse("invalid", `The plugin ${reference} has ${odd.path}, which is not an ordinary file.`);

  const blobs = await readBlobs(directory, entries);
  return Object.fromEntries(
    entries.map(({ path, mode }, index) => {
      const file = { content: blobs[index]?.toString("base64") ?? "", isExecutable: mode === "100755" };
      return [path.slice(prefix.length), file];
    }),
  );
}

export function manifestOf(reference: string, files: PluginFiles): PluginManifest {
  const name = MANIFESTS.find((candidate) => candidate in files);
  if (!name) refuse("not_found", `The plugin ${reference} has no plugin.yml.`);
  const { definition, errors } = parsePlugin(Buffer.from(files[name]?.content ?? "", "base64").toString());
  if (!definition) {
    refuse("invalid", errors.map((problem) => formatProblem(`${reference}/${name}`, problem)).join("\n\n"));
  }
  const missing = definition.hooks.find((stage) => !(`hooks/${stage}` in files));
  if (missing) {
    refuse("invalid", `The plugin ${reference} names the hook ${missing}, and has no file hooks/${missing}.`);
  }
  return definition;
}

export function storeFiles({ db, now }: App, files: PluginFiles): string {
  const text = JSON.stringify(files);
  const digest = Bun.SHA256.hash(text, "hex");
  const row = { digest, text, now: now() };
  db.run("REPLACE INTO plugin_files (digest, files, storedAt) VALUES ($digest, $text, $now)", row);
  return digest;
}

export function loadFiles(db: Db, { reference, plugin: { digest } }: PluginInUse): PluginFiles {
  const [text = ""] = db.column<string>("SELECT files FROM plugin_files WHERE digest = $digest", { digest });
  if (Bun.SHA256.hash(text, "hex") === digest) return JSON.parse(text);
  return refuse("conflict", `The files of the plugin ${reference} were altered in the database.`);
}
