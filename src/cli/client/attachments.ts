import { basename } from "node:path";
import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { AttachmentSummary } from "../../operations/issues/attachments.ts";
import type { RepositoryClient } from "../api-client.ts";

/** Uploads the files of an `--attach` option, and returns the text with them after it. */
export async function withAttachments(client: RepositoryClient, text: string, option: unknown = []): Promise<string> {
  const paths = option as string[];
  for (const path of paths) {
    if (!(await Bun.file(path).exists())) refuse("not_found", `There is no file ${quote(path)} to attach.`);
  }
  const parts = [text];
  for (const path of paths) {
    const { attachment } = await client.upload<{ attachment: AttachmentSummary }>(
      "/api/repos/attachments",
      { name: basename(path) },
      Bun.file(path),
    );
    parts.push(attachment.markdown);
  }
  return parts.filter(Boolean).join("\n\n");
}
