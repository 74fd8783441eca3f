// A text area for Markdown. With script it has a preview, and takes files that are pasted, dropped or chosen.
import type { ComponentChildren, VNode } from "preact";
import { useViewer } from "../viewer.ts";
import { TextArea, type TextAreaProps } from "./form.tsx";

/** `tools` are further buttons that need script. */
export function MarkdownArea({ tools, ...area }: TextAreaProps & { tools?: ComponentChildren }): VNode {
  const attachments = `${useViewer().repositoryPath}/attachments`;
  return (
    <div class="markdown-area" data-helper={attachments}>
      <TextArea {...area} />
      <div class="markdown-preview" data-kept aria-live="polite" />
      <div class="tools needs-script">
        <button type="button" class="link" data-preview>
          Preview
        </button>
        <button type="button" class="link" data-attach>
          Attach files
        </button>
        {tools}
        <span class="area-status" data-kept aria-live="polite" />
      </div>
      <a class="without-script" href={attachments} target="_blank" rel="noopener">
        Attach a file
      </a>
    </div>
  );
}
