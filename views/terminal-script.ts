// The modules of the shell's page, as text. See `script.ts`.
import fit from "@xterm/addon-fit/lib/addon-fit.mjs" with { type: "text" };
import xterm from "@xterm/xterm/lib/xterm.mjs" with { type: "text" };
import frames from "../src/common/frames.ts" with { type: "text" };
import time from "../src/common/time.ts" with { type: "text" };
import shellClient from "../src/protocol/shell-client.ts" with { type: "text" };
import terminal from "./scripts/terminal.ts" with { type: "text" };

const PACKAGES: Record<string, string> = { "@xterm/xterm": "/xterm.mjs", "@xterm/addon-fit": "/addon-fit.mjs" };

const SOURCES: Record<string, string> = {
  "/xterm.mjs": xterm,
  "/addon-fit.mjs": fit,
  "/src/common/frames.ts": frames,
  "/src/common/time.ts": time,
  "/src/protocol/shell-client.ts": shellClient,
  "/views/scripts/terminal.ts": terminal,
};

export const TERMINAL_SOURCES: string[] = Object.values(SOURCES);

export async function bundleTerminal(): Promise<string> {
  const packages: Bun.BunPlugin = {
    name: "packages",
    setup: (build) => void build.onResolve({ filter: /^@xterm\// }, ({ path }) => ({ path: PACKAGES[path] ?? path })),
  };
  const entrypoints = ["/views/scripts/terminal.ts"];
  const { outputs } = await Bun.build({ entrypoints, files: SOURCES, plugins: [packages], minify: true });
  return new Response(outputs[0]).text();
}
