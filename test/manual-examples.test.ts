// The tutorial and the guides, followed against a real server. Every `console` block of these pages is run.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findInstalled } from "../runner/services/recipes.ts";
import { agrees, stepsOf } from "./support/examples.ts";
import { startGitea } from "./support/examples-gitea.ts";
import { startSite } from "./support/examples-site.ts";
import { lacksSandbox } from "./support/sandbox.ts";
import { lacks, PROJECT, scratchFolder, until } from "./support/shell.ts";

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
  "actions",
  "checkout",
  "forms",
  "limits",
  "run-page",
  "security",
  "server",
  "workflows-as-code",
  "shells",
  "reuse",
  "try",
  "fixes",
  "from-github",
  "from-buildkite",
];

/** The other pages, each with whether this machine lacks what its example needs. */
const GUIDES_WITH_NEEDS = {
  cli: lacks("jq"),
  graphql: lacks("jq"),
  insight: lacks("jq"),
  "runner-protocol": lacks("jq"),
  containers: lacks("psql", findInstalled("postgres")?.server ?? "postgres"),
  coverage: lacks("node"),
  findings: lacks("biome"),
  gh: lacks("gh"),
  isolation: await lacksSandbox(),
};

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

// First and by itself, because it shows the metrics of a server that has nothing to do.
test("scaling.md goes as it shows", async () => follow("scaling", await site.inClone("scaling")));

test.concurrent("the tutorial goes as it shows", async () => follow("tutorial", await site.newcomer("tutorial")));

test.concurrent.each(GUIDES)("%s.md goes as it shows", async (page) => follow(page, await site.inClone(page)));

for (const [page, isLacking] of Object.entries(GUIDES_WITH_NEEDS)) {
  test.concurrent.skipIf(isLacking)(`${page}.md goes as it shows`, async () => follow(page, await site.inClone(page)));
}

test.concurrent.skipIf(lacks("jq"))("bots.md goes as it shows", async () => {
  const reader = await site.inClone("bots");
  // An app is installed on a repository by its name alone.
  reader.names.push([" shop ", " shop-bots "]);
  await follow("bots", reader);
});

test.concurrent.skipIf(lacks("gitea"))("from-gitea.md goes as it shows", async () => {
  await using gitea = await startGitea();
  const reader = await site.inClone("from-gitea");
  reader.env.GITEA_TOKEN = gitea.token;
  reader.names.push(["https://git.example.com", gitea.url]);
  await follow("from-gitea", reader);
});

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
