import xtermStyles from "@xterm/xterm/css/xterm.css" with { type: "text" };
import { bundleScript, SCRIPT_SOURCES } from "./script.ts";
import base from "./styles/base.css" with { type: "text" };
import browsing from "./styles/browsing.css" with { type: "text" };
import components from "./styles/components.css" with { type: "text" };
import coverage from "./styles/coverage.css" with { type: "text" };
import diff from "./styles/diff.css" with { type: "text" };
import figures from "./styles/figures.css" with { type: "text" };
import findings from "./styles/findings.css" with { type: "text" };
import forms from "./styles/forms.css" with { type: "text" };
import issues from "./styles/issues.css" with { type: "text" };
import log from "./styles/log.css" with { type: "text" };
import markdown from "./styles/markdown.css" with { type: "text" };
import pulls from "./styles/pulls.css" with { type: "text" };
import releases from "./styles/releases.css" with { type: "text" };
import repositories from "./styles/repositories.css" with { type: "text" };
import runOverview from "./styles/run-overview.css" with { type: "text" };
import runs from "./styles/runs.css" with { type: "text" };
import tokens from "./styles/tokens.css" with { type: "text" };
import { bundleTerminal, TERMINAL_SOURCES } from "./terminal-script.ts";

type Asset = { path: string; type: string; text: () => Promise<string> };

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
  <rect width="32" height="32" rx="8" fill="#4f46e5"/>
  <path d="m9 16.5 5 5 9-11" fill="none" stroke="#fff" stroke-width="3.5" stroke-linecap="round" stroke-linejoin="round"/>
</svg>`;

/** The path holds a hash of the parts, so browsers may keep an asset for ever. It is made when it is first asked for. */
function asset(extension: string, type: string, parts: string[], make?: Asset["text"]): Asset {
  const joined = parts.join("\n");
  let made: Promise<string> | undefined;
  const text = (): Promise<string> => (made ??= make?.() ?? Promise.resolve(joined));
  return { path: `/assets/${Bun.hash(joined).toString(36)}.${extension}`, type, text };
}

const STYLES: string[] = [
  tokens,
  base,
  components,
  forms,
  markdown,
  figures,
  runs,
  log,
  runOverview,
  repositories,
  browsing,
  diff,
  pulls,
  findings,
  issues,
  releases,
  coverage,
];

export const ASSETS = {
  stylesheet: asset("css", "text/css; charset=utf-8", STYLES),
  script: asset("js", "text/javascript; charset=utf-8", Object.values(SCRIPT_SOURCES), bundleScript),
  terminalStyles: asset("css", "text/css; charset=utf-8", [xtermStyles]),
  terminalScript: asset("js", "text/javascript; charset=utf-8", TERMINAL_SOURCES, bundleTerminal),
  icon: asset("svg", "image/svg+xml", [ICON]),
};
