import { expect, test } from "bun:test";
import { reviewos } from "../support/served.ts";
import { lacks, sh } from "../support/shell.ts";

/** These go on running, or print what is not theirs to shape. */
const WITHOUT_JSON = ["serve", "runner", "fleet/kubernetes", "api", "gh", "completion", "plugin/try"];
const script = async (shell) => (await reviewos(["completion", shell])).stdout;

test("every command's help has an example of it, and all that have a result offer --json", async () => {
  const paths = [...(await script("bash")).matchAll(/^ +"\/(.+)"\) choices=\((-.*)\)/gm)];
  expect(paths.length).toBeGreaterThan(60);
  const faults = [];
  for (const [, path, options] of paths) {
    const words = path.split("/");
    const [, examples = ""] = (await reviewos([...words, "--help"])).stdout.split(/Examples?:/);
    if (!examples.includes(`reviewos ${words.join(" ")}`)) faults.push(`${path} has no example`);
    if (!WITHOUT_JSON.includes(path) && !options.includes("--json")) faults.push(`${path} has no --json`);
  }
  expect(faults).toEqual([]);
});

/** Each prints what Tab would offer at the end of the line. */
const ASKING = {
  bash: (line) => `COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _reviewos; echo "\${COMPREPLY[@]}"`,
  zsh: (line) => `compadd() { echo \${(M)choices:#$words[-1]*} }; words=(${line}); CURRENT=$#words; _reviewos`,
  fish: (line) => `complete --do-complete '${line}' | cut -f1 | xargs`,
};

for (const [shell, ask] of Object.entries(ASKING)) {
  test.skipIf(lacks(shell))(`${shell} completes commands and options`, async () => {
    const lines = ["reviewos vari", "reviewos ci ru", "reviewos ci logs 42 --fo"];
    const input = [shell === "zsh" ? "compdef() {}" : "", await script(shell), ...lines.map(ask)].join("\n");
    const offers = (await sh([shell], { input })).split("\n").map((line) => line.split(" ").sort());
    expect(offers).toEqual([["variable"], ["run", "runs"], ["--follow"]]);
  });
}
