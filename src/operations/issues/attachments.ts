import * as v from "valibot";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { can } from "../../forge/access.ts";
import * as attachments from "../../forge/attachments.ts";
import { openBlob } from "../../store/blobs.ts";
import { selectPage } from "../../store/query.ts";
import { BYTES, FileName, Nothing, PAGE_FIELDS, PAGE_INFO, Time } from "../fields.ts";
import { Download, UploadedFile } from "../files.ts";
import { repositoryOperation } from "../operation.ts";
import { issueOrPull, requirePart } from "./access.ts";

const IMAGE_NAME = /\.(png|jpe?g|gif|webp|avif|svg)$/i;
const ANY_DISCUSSION = { kind: "pull" } as const;

const Chosen = v.object({ attachment: v.string() });

const AttachmentSummary = v.object({
  key: v.string(),
  name: v.string(),
  size: v.number(),
  author: v.string(),
  path: v.pipe(v.string(), v.description("Where a browser finds it on this server.")),
  markdown: v.pipe(v.string(), v.description("What to write in a comment to show it.")),
  created_at: Time,
});
export type AttachmentSummary = v.InferOutput<typeof AttachmentSummary>;

function summarise(attachment: attachments.Attachment): AttachmentSummary {
  const { key, name, size, author, createdAt } = attachment;
  const path = attachments.attachmentPath(attachment);
  const link = `[${name.replace(/[\\[\]<>`*_~&]/g, "\\$&")}](${path})`;
  const markdown = IMAGE_NAME.test(name) ? `!${link}` : link;
  return { key, name, size, author, path, markdown, created_at: isoTime(createdAt) };
}

export const uploadAttachment = repositoryOperation({
  route: "POST /api/repos/attachments",
  summary: "Store an image or file for a comment. Send it as application/octet-stream, with its name in the query",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  audit: "attachment.uploaded",
  input: v.object({ name: FileName, file: UploadedFile }),
  output: v.object({ attachment: AttachmentSummary }),
  prepare: (context, { name, file }) => {
    requirePart(context, ANY_DISCUSSION, "take-part");
    return attachments.prepareAttachment(context, name, file);
  },
  commit: (_context, _input, add) => ({ attachment: summarise(add()) }),
});

export const listAttachments = repositoryOperation({
  route: "GET /api/repos/attachments",
  summary: "List one's own attachments, or as the repository's administrator everybody's",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  input: v.object(PAGE_FIELDS),
  output: v.object({ attachments: v.array(AttachmentSummary), ...PAGE_INFO }),
  read: (context, request) => {
    const { app, actor, repository, sender } = context;
    requirePart(context, ANY_DISCUSSION, "take-part");
    // Some are in reviews and comments that have not been sent.
    const authorId = can(app.db, actor, repository, "repository:people") ? undefined : sender.id;
    const filter = { repositoryId: repository.id, authorId };
    const { rows, ...info } = selectPage<attachments.Attachment, typeof filter>(
      app.db,
      attachments.ATTACHMENTS,
      filter,
      request,
    );
    return { attachments: rows.map(summarise), ...info };
  },
});

export const downloadAttachment = repositoryOperation({
  route: "GET /api/repos/attachments/download",
  summary: "Download an attachment, by its key",
  ability: "repository:see",
  requires: issueOrPull("read"),
  input: Chosen,
  output: v.instance(Download),
  read: (context, { attachment }) => {
    requirePart(context, ANY_DISCUSSION, "read");
    const { name, sha256 } = attachments.findAttachment(context.app.db, context.repository, attachment);
    const content = openBlob(context.app, sha256);
    // Only an image is served as what it claims to be, or a page could load an uploaded script as this server's own.
    const ending = IMAGE_NAME.exec(name)?.[0].toLowerCase();
    return ending ? new Download(Bun.file(`image${ending}`).type, content) : new Download(BYTES, content, name);
  },
});

export const deleteAttachment = repositoryOperation({
  route: "POST /api/repos/attachments/delete",
  summary: "Delete an attachment of one's own, or as the repository's administrator anybody's",
  ability: "repository:see",
  requires: issueOrPull("take-part"),
  audit: "attachment.deleted",
  input: Chosen,
  output: Nothing,
  commit: (context, { attachment: key }) => {
    const attachment = attachments.findAttachment(context.app.db, context.repository, key);
    const { app, actor, repository, sender } = context;
    requirePart(context, ANY_DISCUSSION, "take-part");
    if (attachment.authorId !== sender.id && !can(app.db, actor, repository, "repository:people")) {
      refuse("forbidden", "Only its author and the repository's administrators can delete an attachment.");
    }
    attachments.deleteAttachment(context.app.db, attachment);
    context.addToAudit({ name: attachment.name });
    return {};
  },
});
