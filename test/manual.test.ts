// The manual against the code: what it links, shows and names has to exist, and every setting has to be in it.
import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RunnerSettings } from "../runner/settings.ts";
import { Settings } from "../src/store/settings.ts";
import { parseWorkflow } from "../src/workflow/parse.ts";
import { ROUTES } from "./support/routes.ts";
import { PROJECT } from "./support/shell.ts";

const read = (path) => readFileSync(join(PROJECT, path), "utf8");
const DOCS = readdirSync(join(PROJECT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const INDEX = "docs/README.md";
const PAGES = ["README.md", "CHANGELOG.md", ...DOCS];

/** Each match's first group, with the page that it is on. */
function everywhere(pattern, prepare = (text) => text) {
  const found = PAGES.flatMap((page) => [...prepare(read(page)).matchAll(pattern)].map(([, text]) => ({ page, text })));
  expect(found.length).toBeGreaterThan(0);
  return found;
}

function withoutCode(text) {
  return text.replace(/```.*?```/gs, "");
}

function anchorsOf(page) {
  const headings = [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

test("the index links every page, and the README links the index", () => {
  const unlisted = DOCS.filter((page) => !read(INDEX).includes(`](${basename(page)})`));
  expect(unlisted).toEqual([INDEX]);
  expect(read("README.md")).toContain(`](${INDEX})`);
});

test("every message that troubleshooting.md quotes is in the source", () => {
  const sources = [...new Bun.Glob("{src,runner}/**/*.ts").scanSync(PROJECT)].map(read);
  const quoted = [...read("docs/troubleshooting.md").matchAll(/^> (.*)/gm)].map(([, message]) => message);
  // A message may be put together from pieces, but they are in one file.
  const isIn = (source, message) => message.split(/…[.:]?/).every((piece) => source.includes(piece.trim()));
  expect(quoted.length).toBeGreaterThan(0);
  expect(quoted.filter((message) => !sources.some((source) => isIn(source, message)))).toEqual([]);
});

test("every link reaches a file, and a heading in it", () => {
  const broken = everywhere(/\]\((?!https?:)([^)\s]+)\)/g, withoutCode).filter(({ page, text }) => {
    const [file, anchor] = text.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(PROJECT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("every file, npm script and route that is named exists", () => {
  const { scripts } = JSON.parse(read("package.json"));
  const routes = new Set(ROUTES.map(({ method, path }) => `${method} ${path}`));
  const files = everywhere(/[` ]((?:src|runner|views|test|fixtures)\/[a-z\d./-]+)[` \n]/g);
  expect([
    ...files.filter(({ text }) => !existsSync(join(PROJECT, text))),
    ...everywhere(/npm run ([\w:-]+)/g).filter(({ text }) => !(text in scripts)),
    ...everywhere(/`((?:GET|POST) \/api\/(?!v3)[\w/-]+)[`?]/g).filter(({ text }) => !routes.has(text)),
  ]).toEqual([]);
});

test("every workflow that is shown is valid, and so is the project's own", () => {
  const shown = everywhere(/```yaml\n((?:(?!```).)*?^jobs:.*?)```/gms);
  const own = { page: ".reviewos/workflows/ci.yml", text: read(".reviewos/workflows/ci.yml") };
  for (const { page, text } of [...shown, own]) {
    const { errors } = parseWorkflow(/^on:/m.test(text) ? text : `on: push\n${text}`);
    expect(errors.map(({ message }) => `${page}: ${message}`)).toEqual([]);
  }
});

test("every setting of the server and of the runner is described", () => {
  const manual = DOCS.map(read).join("\n");
  const keys = Object.keys({ ...Settings.entries, ...RunnerSettings.entries });
  expect(keys.filter((key) => !new RegExp(`[\`\\n[]${key}\\b`).test(manual))).toEqual([]);
});
