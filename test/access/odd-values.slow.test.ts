// Every field of every route is given text that git, a path or a header could take for something else.
import { afterAll, beforeAll, expect, spyOn, test } from "bun:test";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { browsersOf, callersOf } from "./callers.ts";
import { allows } from "./rules.ts";
import { describeAnswer, inputOf, World } from "./world.ts";

const NAME = "planted";

let world, callers, spawning;
beforeAll(async () => {
  world = await World.create();
  callers = callersOf(world).filter(({ isPinned, scopes }) => !isPinned && !scopes);
  await world.save();
  spawning = spyOn(Bun, "spawn");
});
afterAll(() => {
  spawning.mockRestore();
  return world.stop();
});

/** Git reads no option after `--` or `--end-of-options`, nor in the arguments of `--cacheinfo`. */
function optionsGivenToGit() {
  const options = spawning.mock.calls.flatMap(([argv]) => {
    const end = argv.findIndex((word) => ["--", "--end-of-options", "--cacheinfo"].includes(word));
    return end < 0 ? argv : argv.slice(0, end);
  });
  spawning.mockClear();
  return options;
}

test.each(["api", "github", "protocols", "pages"])(
  "through the %s door, none becomes an option, a file, a header or a fault",
  async (door) => {
    const { root } = world.instance;
    const values = [`--output=${join(root, NAME)}`, `../../${NAME}`, `a\r\nx-${NAME}: 1\0\ud800`];
    let started = 0;
    const faults = await world.walk(door, async (rule) => {
      const caller = (door === "pages" ? browsersOf(world) : callers).findLast((each) => allows(rule, each));
      const usual = world.fieldsFor(rule);
      const names = new Set([...Object.keys(usual), ...Object.keys(inputOf(rule)?.properties ?? {})]);
      const found = [];
      for (const [name, value] of [...names].flatMap((each) => values.map((one) => [each, one]))) {
        const answer = await world.send(rule, caller ?? {}, { ...usual, [name]: value });
        await world.instance.quiet();
        started += spawning.mock.calls.length;
        const isOption = optionsGivenToGit().some((word) => word.startsWith(values[0]));
        if (!isOption && answer.status !== 500 && !answer.headers.has(`x-${NAME}`)) continue;
        found.push(
          `${rule.route} ${name}=${JSON.stringify(value)}: ${isOption ? "an option" : describeAnswer(answer)}`,
        );
      }
      const files = rule.method === "GET" ? readdirSync(root) : readdirSync(root, { recursive: true });
      const strays = files.filter((path) => basename(path) === NAME && !path.includes("/refs/"));
      return [...found, ...strays.map((path) => `${rule.route} wrote ${path}`)];
    });
    expect(faults).toEqual([]);
    expect(started).toBeGreaterThan(0);
  },
);
