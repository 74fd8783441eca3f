// Some test files have to run in a process of their own, with other namespaces or settings. Each of their tests is
// still named, counted and failed by itself here.
import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { readReportFile } from "../../src/test-results/formats/read.ts";
import { capture, PROJECT, scratchFolder } from "./shell.ts";

const NO_NAME = "^\\b$";
const LONGEST_SUITE = 1_200_000;
const { REVIEWOS_FORBID_SKIPS, ONLY } = process.env;

async function runTests(files, flags, { wrapper = [], env }) {
  await using folder = await scratchFolder();
  const report = join(folder.path, "junit.xml");
  const reporting = ["--reporter=junit", `--reporter-outfile=${report}`];
  const command = [...wrapper, process.execPath, "test", "--timeout=300000", ...reporting, ...flags, ...files];
  const { status, stderr } = await capture(command, { cwd: PROJECT, env: { ...env, REVIEWOS_FORBID_SKIPS } });
  if (!(await Bun.file(report).exists())) throw new Error(stderr);
  const cases = (await Array.fromAsync(readReportFile(Bun.file(report)))).flat();
  return { status, cases, output: stderr.replace(/^\(pass\).*\n/gm, "") };
}

function titleOf({ scope, name }) {
  return scope ? `${scope} > ${name}` : name;
}

/**
 * The files run once, when the first of their tests is reached. `surroundings` gives the `wrapper` command and the `env`
 * for that. ONLY=pattern runs only the tests with such a name.
 */
export async function describeNested(name, files, surroundings) {
  const listing = await runTests(files, ["--pass-with-no-tests", "--test-name-pattern", NO_NAME], surroundings());
  if (listing.status !== 0 || listing.cases.length === 0) throw new Error(listing.output);
  const titles = listing.cases.map(titleOf).filter((title) => !ONLY || new RegExp(ONLY).test(title));
  if (titles.length === 0) return;

  let running;
  const run = () => (running ??= runTests(files, ONLY ? ["--test-name-pattern", ONLY] : [], surroundings()));

  describe(name, () => {
    test.each([...new Set(titles)])(
      "%s",
      async (title) => {
        const { cases, output } = await run();
        const matching = cases.filter((each) => titleOf(each) === title);
        expect(matching, output).not.toBeEmpty();
        for (const { result, message, stack } of matching) {
          if (result === "skipped" && !REVIEWOS_FORBID_SKIPS) console.warn(`\nSKIPPED in its own process: ${title}\n`);
          else expect(result, stack ?? message).toBe("passed");
        }
      },
      LONGEST_SUITE,
    );

    test(
      "nothing fails outside its tests",
      async () => {
        const { status, output } = await run();
        expect(status, output).toBe(0);
      },
      LONGEST_SUITE,
    );
  });
}
