// `bodyHTML` and `bodyText`, from the renderer that pages use and within the time that one page may spend on it.
import type { Repository } from "../../forge/repositories.ts";
import type { GraphQLContext } from "./context.ts";

type Renderer = typeof import("../../../views/markdown/render.ts");

function timed(
  context: GraphQLContext,
  render: (renderer: Renderer, left: number) => string | undefined,
): string | undefined {
  // Most queries want neither, and do without the parsers.
  const renderer: Renderer = require("../../../views/markdown/render.ts");
  const startedAt = performance.now();
  const rendered = render(renderer, context.markdown.milliseconds);
  context.markdown.milliseconds -= performance.now() - startedAt;
  return rendered;
}

export function asHtml(context: GraphQLContext, { fullName }: Repository, text: string): string {
  // Whoever shows it decides which images to load.
  const options = { keepsBreaks: true, hasAnchors: false, mayLoad: () => true, repositoryPath: `/${fullName}` };
  const html = timed(context, ({ renderMarkdown }, milliseconds) => {
    return renderMarkdown(text, { ...options, paint: context.markdown.paint, milliseconds });
  });
  return html ?? `<pre>${Bun.escapeHTML(text)}</pre>`;
}

export function asText(context: GraphQLContext, text: string): string {
  return timed(context, ({ markdownText }, milliseconds) => markdownText(text, milliseconds)) ?? text;
}
