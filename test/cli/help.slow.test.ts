import { expect, test } from "bun:test";
import { reviewos } from "../support/served.ts";

/** These go on running, or print what is not theirs to shape. */
const WITHOUT_JSON = ["serve", "runner", "fleet/kubernetes", "api", "gh", "completion", "plugin/try"];

const { stdout: completions } = await reviewos(["completion", "bash"]);
const COMMANDS = [...completions.matchAll(/^ +"\/(.+)"\) choices=\((-.*)\)/gm)].map((match) => match.slice(1));

test("the completions list the commands", () => {
  expect(COMMANDS.length).toBeGreaterThan(60);
});

test.each(COMMANDS)("%s has an example in its help, and offers --json if it has a result", async (path, options) => {
  const words = path.split("/");
  const [, examples = ""] = (await reviewos([...words, "--help"])).stdout.split(/Examples?:/);
  expect(examples).toContain(`reviewos ${words.join(" ")}`);
  if (!WITHOUT_JSON.includes(path)) expect(options).toContain("--json");
});
