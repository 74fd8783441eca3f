// A repository's files. `ref` is a branch, a tag or a commit, and the default branch if it is left out.

import { basename } from "node:path";
import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import { gitDirectory } from "../../forge/repositories.ts";
import { readContent, requireCommit, requireEntry } from "../../forge/revisions.ts";
import { ARCHIVE_FORMATS, listFolder, streamArchive, type TreeEntry } from "../../git/trees.ts";
import { omittable } from "../fields.ts";
import { Download } from "../files.ts";
import { repositoryOperation } from "../operation.ts";
import { fileDownload } from "./file-download.ts";

const Entry = v.object({
  type: v.picklist(["dir", "file", "symlink", "submodule"]),
  name: v.string(),
  path: v.string(),
  sha: v.string(),
  size: v.number(),
});
export type Entry = v.InferOutput<typeof Entry>;

const RefAndPath = v.object({ ref: omittable(v.string()), path: v.optional(v.string(), "") });

const TYPES_BY_MODE: Record<string, Entry["type"]> = { "040000": "dir", "120000": "symlink", "160000": "submodule" };

function describe({ mode, path, sha, size }: TreeEntry): Entry {
  return { type: TYPES_BY_MODE[mode] ?? "file", name: basename(path), path, sha, size };
}

export const showContents = repositoryOperation({
  route: "GET /api/repos/contents",
  summary: "List a folder, or read a text file of up to 1 MiB",
  ability: "repository:read",
  input: RefAndPath,
  output: v.object({
    ref: v.string(),
    commit: v.string(),
    entry: Entry,
    entries: v.array(Entry),
    truncated: v.boolean(),
    form: v.nullable(v.picklist(["text", "binary", "large", "lfs"])),
    text: v.nullable(v.string()),
  }),
  read: async ({ app, repository }, { ref = repository.defaultBranch, path }) => {
    const commit = await requireCommit(app, repository, ref);
    const entry = await requireEntry(app, repository, commit, path);
    const folder = entry.type === "tree" ? await listFolder(gitDirectory(app, repository), entry) : undefined;
    const content = entry.type === "blob" ? await readContent(app, repository, entry) : undefined;
    return {
      ref,
      commit,
      entry: describe(content?.form === "lfs" ? { ...entry, size: content.pointer.size } : entry),
      entries: folder?.entries.map(describe) ?? [],
      truncated: folder?.isCut ?? false,
      form: content?.form ?? null,
      text: content?.form === "text" ? content.text : null,
    };
  },
});

export const downloadFile = repositoryOperation({
  route: "GET /api/repos/raw",
  summary: "Download a file of any size. One that is kept in LFS gives its contents, not its pointer",
  ability: "repository:read",
  input: RefAndPath,
  output: v.instance(Download),
  read: async ({ app, repository }, { ref = repository.defaultBranch, path }) => {
    const entry = await requireEntry(app, repository, await requireCommit(app, repository, ref), path);
    if (entry.type !== "blob") refuse("not_found", `${quote(path || "/")} is not a file. Download an archive instead.`);
    return fileDownload(app, repository, entry);
  },
});

export const downloadArchive = repositoryOperation({
  route: "GET /api/repos/archive",
  summary: "Download every file of a commit, inside one folder",
  ability: "repository:read",
  input: v.object({ ref: omittable(v.string()), format: v.optional(v.picklist(ARCHIVE_FORMATS), "tar.gz") }),
  output: v.instance(Download),
  read: async ({ app, repository }, { ref = repository.defaultBranch, format }) => {
    const commit = await requireCommit(app, repository, ref);
    const name = `${repository.name}-${ref.replace(/^refs\/(heads|tags)\//, "").replaceAll("/", "-")}`;
    const body = await streamArchive(gitDirectory(app, repository), commit, format, name);
    return new Download(format === "zip" ? "application/zip" : "application/gzip", body, `${name}.${format}`);
  },
});
