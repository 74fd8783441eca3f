import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { openLfsObject } from "../../forge/lfs.ts";
import { gitDirectory, type Repository } from "../../forge/repositories.ts";
import { type FileContent, LARGEST_SMALL_FILE, readContent, readFile } from "../../forge/revisions.ts";
import { isSha } from "../../git/refs.ts";
import { sizeOfBlob, streamBlob, type TreeEntry } from "../../git/trees.ts";
import type { App } from "../../store/app.ts";
import { Download } from "../files.ts";
import { repositoryQuery } from "../operation.ts";

/** For the old side of a diff, which need not be a commit. `name` says what type of file it is. */
export const downloadBlob = repositoryQuery({
  ability: "repository:read",
  input: v.object({ blob: v.string(), name: v.string() }),
  read: async ({ app, repository }, { blob: sha, name }) => {
    const size = isSha(sha) ? await sizeOfBlob(gitDirectory(app, repository), sha) : undefined;
    if (size === undefined) refuse("not_found", `${repository.fullName} has no such file.`);
    return fileDownload(app, repository, { mode: "100644", type: "blob", sha, size, path: name });
  },
});

export async function fileDownload(app: App, repository: Repository, entry: TreeEntry): Promise<Download> {
  const content = await readContent(app, repository, entry);
  return new Download(mediaType(entry.path, content), await bodyOf(app, repository, entry, content));
}

async function bodyOf(
  app: App,
  repository: Repository,
  entry: TreeEntry,
  content: FileContent,
): Promise<Download["body"]> {
  if (content.form === "lfs") return openLfsObject(app, repository, content.pointer.oid);
  if (entry.size > LARGEST_SMALL_FILE) return streamBlob(gitDirectory(app, repository), entry.sha);
  return new Blob([new Uint8Array(await readFile(app, repository, entry))]);
}

/** Only images are served as what they are. A page or script of a user's is never served as one. */
function mediaType(path: string, { form }: FileContent): string {
  const { type } = Bun.file(`file.${path.toLowerCase().match(/\.(\w+)$/)?.[1]}`);
  if (type.startsWith("image/")) return type;
  return form === "text" ? "text/plain; charset=utf-8" : "application/octet-stream";
}
