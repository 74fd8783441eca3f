import live from "./scripts/live.browser.js" with { type: "text" };
import base from "./styles/base.css" with { type: "text" };
import components from "./styles/components.css" with { type: "text" };
import figures from "./styles/figures.css" with { type: "text" };
import markdown from "./styles/markdown.css" with { type: "text" };
import pulls from "./styles/pulls.css" with { type: "text" };
import releases from "./styles/releases.css" with { type: "text" };
import repositories from "./styles/repositories.css" with { type: "text" };
import runOverview from "./styles/run-overview.css" with { type: "text" };
import runs from "./styles/runs.css" with { type: "text" };
import tokens from "./styles/tokens.css" with { type: "text" };

export type Asset = { path: string; type: string; text: string };

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
  <rect width="32" height="32" rx="8" fill="#4f46e5"/>
  <path d="m9 16.5 5 5 9-11" fill="none" stroke="#fff" stroke-width="3.5" stroke-linecap="round" stroke-linejoin="round"/>
</svg>`;

/** The path holds a hash of the text, so browsers may keep an asset for ever. */
function asset(extension: string, type: string, parts: string[]): Asset {
  const text = parts.join("\n");
  return { path: `/assets/${Bun.hash(text).toString(36)}.${extension}`, type, text };
}

const STYLES: string[] = [
  tokens,
  base,
  components,
  markdown,
  figures,
  runs,
  runOverview,
  repositories,
  pulls,
  releases,
];

export const ASSETS = {
  stylesheet: asset("css", "text/css; charset=utf-8", STYLES),
  script: asset("js", "text/javascript; charset=utf-8", [live]),
  icon: asset("svg", "image/svg+xml", [ICON]),
};
