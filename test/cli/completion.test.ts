import { expect, test } from "bun:test";
import { reviewos } from "../support/served.ts";
import { lacks, sh } from "../support/shell.ts";

const script = async (shell) => (await reviewos(["completion", shell])).stdout;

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
