import type { VNode } from "preact";
import { byteSize } from "../../src/common/sizes.ts";
import type { AttachmentSummary } from "../../src/operations/issues/attachments.ts";
import { Card, Code, NextPage } from "../components/blocks.tsx";
import { ActionButton, Field, Form, Submit } from "../components/form.tsx";
import { RepositoryLayout } from "../components/layout.tsx";
import { When } from "../components/time.tsx";
import type { RepositoryHeader } from "../viewer.ts";

type AttachmentsProps = { header: RepositoryHeader; attachments: AttachmentSummary[]; next: string | null };

export function AttachmentsPage({ header, attachments, next }: AttachmentsProps): VNode {
  return (
    <RepositoryLayout header={header} tab="Issues" title="Attachments">
      <h1>Attachments</h1>
      <Card title="Attach a file">
        <Form name="upload" class="fields" takesFiles>
          <Field
            label="File"
            name="file"
            type="file"
            hint="Then copy its line into a comment. Only those who can read this repository can see it."
            required
          />
          <Submit>Upload</Submit>
        </Form>
      </Card>
      {attachments.length > 0 && (
        <ul class="card rows">
          {attachments.map((attachment) => (
            <AttachmentRow key={attachment.key} attachment={attachment} />
          ))}
        </ul>
      )}
      <NextPage cursor={next} />
    </RepositoryLayout>
  );
}

function AttachmentRow({ attachment }: { attachment: AttachmentSummary }): VNode {
  const { key, name, size, author, path, markdown, created_at } = attachment;
  return (
    <li class="wraps">
      <div class="grow">
        <div class="meta">
          <a class="title" href={path}>
            {name}
          </a>
          <span>{byteSize(size)}</span>
          <span>{author}</span>
          <When time={created_at} />
        </div>
        <Code>{markdown}</Code>
      </div>
      <ActionButton
        name="delete"
        values={{ attachment: key }}
        tone="danger"
        confirm={`Delete ${name}? Comments that show it will have a broken link.`}
      >
        Delete
      </ActionButton>
    </li>
  );
}
