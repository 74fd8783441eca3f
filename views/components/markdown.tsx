// The one Markdown renderer. Raw HTML is shown as text, and links may use only the schemes listed here.
import type { VNode } from "preact";
import { linkReferences } from "./references.ts";

const SAFE_URL = /^(https?:|mailto:|[^:&]*(?:[/?#]|$))/i;

/** Turns a relative address in the text into one on this server, as a README's links need. */
type Resolver = (address: string, use: "link" | "image") => string;

/**
 * Short rows are filled out to a table's width, so a little text can ask for millions of cells. Real ones take a bar
 * each.
 */
function countCells(markdown: string): number {
  let cells = 0;
  let width = 0;
  for (const line of markdown.split(/\r\n?|\n/)) {
    if (/^[ \t]*$/.test(line)) width = 0;
    else if (/^[\s|:>-]+$/.test(line)) width = Math.max(width, line.split("|").length);
    cells += width;
  }
  return cells;
}

function render(markdown: string, resolve?: Resolver): string {
  const tables = countCells(markdown) <= Math.max(markdown.length, 1000);
  const html = Bun.markdown.html(markdown, { noHtmlBlocks: true, noHtmlSpans: true, autolinks: true, tables });
  const keepSafe = (attribute: string): HTMLRewriterTypes.HTMLRewriterElementContentHandlers => ({
    element(element) {
      const address = element.getAttribute(attribute) ?? "";
      if (!SAFE_URL.test(address)) element.removeAttribute(attribute);
      else if (resolve && !/^([a-z]+:|#|\/\/)/i.test(address)) {
        element.setAttribute(attribute, resolve(address, attribute === "src" ? "image" : "link"));
      }
      if (element.tagName === "a") element.setAttribute("rel", "nofollow noreferrer");
    },
  });
  return new HTMLRewriter().on("a", keepSafe("href")).on("img", keepSafe("src")).transform(html);
}

type MarkdownProps = {
  text: string;
  resolve?: Resolver;
  /** The repository in which `#12` and the like become links. */
  repositoryPath?: string;
};

export function Markdown({ text, resolve, repositoryPath }: MarkdownProps): VNode {
  const html = render(text, resolve);
  const linked = repositoryPath ? linkReferences(html, repositoryPath) : html;
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: linked }} />;
}
