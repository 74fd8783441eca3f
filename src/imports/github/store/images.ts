// Images and files that were attached at the source become attachments here, as private as the repository.
import { attachmentLimit, attachmentPath } from "../../../forge/attachments.ts";
import { type Bytes, storeBlob } from "../../../store/blobs.ts";
import type { PreparedChange } from "../../../store/changes.ts";
import { LINK } from "../records.ts";
import { type ImportContext, NOBODY } from "./import-context.ts";

export async function prepareImportedImage(
  importing: ImportContext,
  { link, name }: { link: string; name: string },
  bytes: Bytes,
): Promise<PreparedChange> {
  const { app, repository } = importing;
  const blob = await storeBlob(app, bytes, attachmentLimit(app));
  return () => {
    if (importing.has("image", link)) return;
    const authored = { authorId: NOBODY, author: importing.host, createdAt: app.now() };
    const row = { key: crypto.randomUUID(), repositoryId: repository.id, name, ...blob, ...authored };
    importing.save("image", link, app.db.insert("attachments", row), { mark: attachmentPath(row) });
    importing.count("added", "image");
  };
}

/** The text, with the address here of each image that has come. */
export function withOurImages(importing: ImportContext, text: string): string {
  return text.replace(LINK, (link) => {
    const path = importing.entry("image", link)?.agreed.mark;
    if (!path) return link;
    // A bare path would not be a link, as a bare URL is.
    return (text.split(/\s+/).includes(link) ? importing.app.url : "") + path;
  });
}
