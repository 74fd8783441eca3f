// The tutorial and the guides, followed against a real server. Every `console` block of these pages is run.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { agrees, stepsOf } from "./support/examples.ts";
import { startSite } from "./support/examples-site.ts";
import { PROJECT, scratchFolder, until } from "./support/shell.ts";

const GUIDES = [
  "workflows",
  "secrets",
  "environments",
  "extensions",
  "caches",
  "artifacts",
  "releases",
  "exec",
  "pulls",
  "merging",
  "runners",
  "test-results",
  "notifications",
  "reviews",
  "issues",
  "search",
  "api",
  "hooks-and-plugins",
  "fleet",
  "accounts",
  "repositories",
  "browsing",
];

// A reader takes longer to type than the server takes to catch up, so these are asked again until they agree.
const ONLY_LOOKS = /^reviewos (ci (run|watch|logs)|pr (checks|view)|issue view|api GET)\b/;

let root;
let site;
beforeAll(async () => {
  root = await scratchFolder();
  site = await startSite(root.path);
});
afterAll(async () => {
  await site.server.stop();
  await root[Symbol.asyncDispose]();
});

async function check(reader, { command, shown }) {
  // The server is running already, so its first words are compared.
  if (command.startsWith("reviewos serve")) {
    return expect(reader.asShown(site.server.output)).toSatisfy((printed) => agrees(printed, `…\n${shown}…`));
  }
  let result;
  const isAsShown = async () => {
    result = await reader.type(command);
    return agrees(result.printed, shown) && (shown !== "" || result.status === 0);
  };
  const difference = () =>
    `$ ${command}\nThe page shows:\n${shown}\nIt exited ${result.status} with:\n${result.printed}`;
  if (ONLY_LOOKS.test(command)) await until(difference, isAsShown, 90);
  else expect(await isAsShown(), difference()).toBe(true);
}

async function follow(page, reader) {
  const steps = stepsOf(readFileSync(join(PROJECT, `docs/${page}.md`), "utf8"));
  expect(steps.some(({ shown }) => shown)).toBe(true);
  for (const step of steps) await (step.path ? reader.save(step.path, step.content) : check(reader, step));
}

test.concurrent("the tutorial goes as it shows", async () => follow("tutorial", await site.newcomer("tutorial")));

test.concurrent.each(GUIDES)("%s.md goes as it shows", async (page) => follow(page, await site.inClone(page)));

// By itself, because it checks every repository on the server.
test("backup.md goes as it shows", async () => follow("backup", await site.newcomer("backup")));

test.each([
  ["another commit and time", "at 0b1c2d3  in 12.5s\n", "at f5467b2 in 0.8s\n", true],
  ["lines and text that are left out", "a\nb\nc\ntoken rvo_1\n", "a\n…\ntoken rvo_…\n", true],
  ["another word", "✗ failed\n", "✓ succeeded\n", false],
  ["another number", "run 2\n", "run 1\n", false],
  ["a line more", "a\nb\n", "a\n", false],
  ["output where none is shown", "a\n", "", false],
])("comparing output: %s", (_name, printed, shown, verdict) => {
  expect(agrees(printed, shown)).toBe(verdict);
});
