// The browser's modules, as text, so that the source, the package and the compiled program all bundle them the same way.
import headings from "./scripts/headings.ts" with { type: "text" };
import live from "./scripts/live.ts" with { type: "text" };
import main from "./scripts/main.ts" with { type: "text" };

export const SCRIPT_SOURCES: Record<string, string> = {
  "/views/scripts/headings.ts": headings,
  "/views/scripts/live.ts": live,
  "/views/scripts/main.ts": main,
};

export async function bundleScript(): Promise<string> {
  const { outputs } = await Bun.build({ entrypoints: ["/views/scripts/main.ts"], files: SCRIPT_SOURCES, minify: true });
  return new Response(outputs[0]).text();
}
