// The one Markdown renderer, as views use it.
import type { VNode } from "preact";
import { SECOND } from "../../src/common/time.ts";
import { Paced } from "../components/pacing.tsx";
import { useViewer } from "../viewer.ts";
import type { AddressRules } from "./addresses.ts";

const LONGEST_READ = 2 * SECOND;
const FRONT_MATTER = /^---[ \t]*\r?\n(?=[\w"'-]+:)(.*?)\r?\n---[ \t]*$/ms;

type MarkdownProps = Pick<AddressRules, "resolveLink" | "resolveImage"> & {
  text: string;
  /** A comment keeps its line breaks. A file has anchors, and may load images from elsewhere. A report is a program's. */
  kind: "comment" | "file" | "report";
  /** The repository in which `#12` and the like become links. */
  repositoryPath?: string;
};

/** Loaded when the first page needs it, which keeps the parsers out of the server's start-up. */
function renderer(): typeof import("./render.ts") {
  return require("./render.ts");
}

export function Markdown(props: MarkdownProps): VNode {
  return <Paced draw={() => <RenderedMarkdown {...props} />} />;
}

function RenderedMarkdown({ text, kind, ...addresses }: MarkdownProps): VNode {
  const allowance = useViewer().markdown;
  const { renderMarkdown } = renderer();
  const startedAt = performance.now();
  const source = text.replace(/^\uFEFF/, "");
  const html = renderMarkdown(kind === "file" ? fenceFrontMatter(source) : source, {
    ...addresses,
    keepsBreaks: kind === "comment",
    hasAnchors: kind === "file",
    mayLoad: (image) => allowance.mayLoad(image, kind === "file"),
    paint: allowance.paint,
    milliseconds: Math.min(allowance.milliseconds, LONGEST_READ),
  });
  allowance.milliseconds -= performance.now() - startedAt;

  if (html !== undefined) return <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
  return (
    <div class="markdown">
      <p class="notice">This is shown as it was typed, because it would take too long to lay out.</p>
      <pre class="as-typed">{text}</pre>
    </div>
  );
}

function fenceFrontMatter(text: string): string {
  const match = FRONT_MATTER.exec(text);
  return match?.index === 0 ? `~~~~~~yaml\n${match[1]}\n~~~~~~${text.slice(match[0].length)}` : text;
}
