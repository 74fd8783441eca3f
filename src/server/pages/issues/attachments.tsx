// Attached files, and the two things that a Markdown area's script asks for: an upload and a preview.
import { AttachmentsPage } from "../../../../views/issues/attachments.tsx";
import { SuggestingText } from "../../../../views/pulls/suggested-change.tsx";
import { refuse } from "../../../common/refusal.ts";
import { MIB } from "../../../common/sizes.ts";
import { validate } from "../../../common/validate.ts";
import { can } from "../../../forge/access.ts";
import { attachmentByKey } from "../../../forge/attachments.ts";
import { repositoryById } from "../../../forge/repositories.ts";
import { Upload } from "../../../operations/files.ts";
import * as attachments from "../../../operations/issues/attachments.ts";
import { Body } from "../../../operations/issues/fields.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import { downloadResponse, scriptData } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";
import { type Fields, submits } from "../forms.ts";
import { type Page, page, repositoryPage } from "../page.ts";
import { respond } from "../respond.tsx";

// A form is read whole, which the API's uploads are not.
const LARGEST_FORM_BYTES = 64 * MIB;

function upload(
  { call }: RepositoryPageContext,
  { file }: Fields,
): Promise<OutputOf<typeof attachments.uploadAttachment>> {
  if (!(file instanceof File)) refuse("invalid", "Choose a file to upload.");
  return call(attachments.uploadAttachment, { name: file.name, file: new Upload(file.stream(), file.size) });
}

export const ATTACHMENT_PAGES: Page[] = [
  repositoryPage({
    path: "/attachments",
    ability: "issue:take-part",
    largestFormBytes: LARGEST_FORM_BYTES,
    render: async ({ header, call, query: { cursor } }) => (
      <AttachmentsPage header={header} {...(await call(attachments.listAttachments, { cursor }))} />
    ),
    forms: {
      upload: (context, fields) => upload(context, fields).then(() => undefined),
      delete: submits(attachments.deleteAttachment),
      attach: async (context, fields) => scriptData(await upload(context, fields)),
      preview: async (context, { body }) => respond(context, <SuggestingText text={validate(Body, body)} />),
    },
  }),

  page({
    path: "/assets/:attachment/:name",
    render: async ({ app: { db }, actor, params, call }) => {
      const repository = repositoryById(db, attachmentByKey(db, params.attachment ?? "")?.repositoryId ?? 0);
      // The operation's own refusal would name the repository.
      if (!repository || !can(db, actor, repository, "repository:see")) {
        refuse(actor.kind === "user" ? "not_found" : "unauthenticated", "There is no such attachment.");
      }
      const response = downloadResponse(
        await call(attachments.downloadAttachment, { owner: repository.owner, repo: repository.name }),
      );
      response.headers.set("cache-control", "private, no-cache");
      return response;
    },
  }),
];
