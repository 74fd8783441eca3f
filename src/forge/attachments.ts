// Images and files that people put in comments. They are as private as their repository, and go when it does.
import { refuse } from "../common/refusal.ts";
import { byteSize, MIB } from "../common/sizes.ts";
import { DAY } from "../common/time.ts";
import type { App } from "../store/app.ts";
import { type Bytes, requireWithin, type SizeLimit, type StoredBlob, storeBlob } from "../store/blobs.ts";
import type { PreparedChange } from "../store/changes.ts";
import type { Db } from "../store/database.ts";
import type { ListQuery } from "../store/query.ts";
import type { ChangeContext } from "./change-context.ts";
import { type Authored, authoredBy } from "./issues/issues.ts";
import type { Repository } from "./repositories.ts";

// Anybody who can read a public repository can attach, and nothing expires.
const MOST_BYTES_A_DAY = 1024 * MIB;

export type Attachment = Authored & StoredBlob & { id: number; key: string; repositoryId: number; name: string };

export const ATTACHMENTS: ListQuery<{ repositoryId: number; authorId?: number }> = {
  select: "SELECT * FROM attachments",
  key: "attachments.id",
  filters: { repositoryId: "repositoryId = $repositoryId", authorId: "authorId = $authorId" },
};

export function attachmentByKey(db: Db, key: string): Attachment | undefined {
  return db.get("SELECT * FROM attachments WHERE key = $key", { key });
}

export function findAttachment(db: Db, repository: Repository, key: string): Attachment {
  const found = attachmentByKey(db, key);
  return found?.repositoryId === repository.id ? found : refuse("not_found", "There is no such attachment.");
}

export function attachmentLimit({ settings }: App): SizeLimit {
  return { bytes: settings.attachment_bytes, what: "The file", setting: "attachment_bytes" };
}

/** Where a browser finds it. It can stand between the brackets of a Markdown link. */
export function attachmentPath({ key, name }: Pick<Attachment, "key" | "name">): string {
  return `/assets/${key}/${encodeURIComponent(name).replace(/[()]/g, escape)}`;
}

export async function prepareAttachment(
  context: ChangeContext,
  name: string,
  file: { bytes: Bytes; statedSize: number },
): Promise<PreparedChange<Attachment>> {
  const { app, repository } = context;
  const limit = attachmentLimit(app);
  requireWithin(limit, file.statedSize);
  requireAllowance(context, file.statedSize);
  const blob = await storeBlob(app, file.bytes, limit);
  return () => {
    requireAllowance(context, blob.size);
    const key = crypto.randomUUID();
    app.db.insert("attachments", { key, repositoryId: repository.id, name, ...blob, ...authoredBy(context) });
    return findAttachment(app.db, repository, key);
  };
}

function requireAllowance({ app, sender }: ChangeContext, size: number): void {
  const sql = "SELECT total(size) FROM attachments WHERE authorId = $id AND createdAt > $since";
  const [used = 0] = app.db.column<number>(sql, { id: sender.id, since: app.now() - DAY });
  if (used + size <= Math.max(MOST_BYTES_A_DAY, app.settings.attachment_bytes)) return;
  refuse(
    "too_large",
    `You have attached ${byteSize(used)} in the last day, and this would pass the limit. Try tomorrow.`,
  );
}

export function deleteAttachment(db: Db, { id }: Attachment): void {
  db.run("DELETE FROM attachments WHERE id = $id", { id });
}
