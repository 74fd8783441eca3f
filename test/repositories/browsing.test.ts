import { afterAll, beforeAll, expect, test } from "bun:test";
import fc from "fast-check";
import { Instance } from "../support/instance.ts";

const WORKFLOW =
  "on: { push: { branches: [main] } }\njobs: { build: { runs-on: ubuntu-latest, steps: [{ run: make }] } }";
const ODD = "docs/50% #1 <b>?é.txt";
const PICTURE = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1, 2, 255]);

let instance;
let repository;
let visitor;
let first;
beforeAll(async () => {
  instance = await Instance.start();
  repository = await instance.repository({ name: "shop" });
  first = await repository.push({
    "README.md":
      "# Shop\n[guide](docs/guide.md#use) ![logo](/logo.png) [out](../../issues) [far](../../../..//x.test) <script>alert(1)</script>",
    "docs/guide.md": "[source](../src/sum.ts)",
    [ODD]: "odd\n",
    "logo.png": PICTURE,
    "page.html": "<script>alert(1)</script>",
    "large.txt": "0123456789\n".repeat(200_000),
    "src/sum.ts": "// Adds.\nexport const sum = 1 < 2;\n",
  });
  await repository.git("tag", "--annotate", "--message", "First release", "v1.0");
  await repository.push({ "src/sum.ts": "changed\n" }, { ref: "refs/heads/feature/sum", message: "Change the sum" });
  await repository.git("reset", "--hard", first);
  await repository.push({ "later.txt": "later\n" }, { message: "Add a later file\n\nWith a reason." });
  await repository.tryPush("v1.0");
  visitor = await instance.admin.browse();
});
afterAll(() => instance.stop());

const open = (path) => visitor.open(`/acme/shop${path}`);
const texts = ({ document }, selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const link = ({ document }, text) => [...document.querySelectorAll("a")].find((node) => node.textContent === text);

function download(path) {
  const cookie = [...visitor.cookies].map((pair) => pair.join("=")).join("; ");
  return fetch(`${instance.url}/acme/shop${path}`, { headers: { cookie } });
}

test("the front page lists folders first, and renders the README with its links kept on this server", async () => {
  const page = await open("");
  expect(texts(page, ".folder li > a").slice(0, 3)).toEqual(["docs", "src", "README.md"]);
  expect(texts(page, ".markdown h1")).toEqual(["Shop"]);
  expect(link(page, "guide").getAttribute("href")).toBe("/acme/shop/blob/main/docs/guide.md#user-content-use");
  expect(link(page, "out").getAttribute("href")).toBe("/acme/shop/issues");
  expect(link(page, "far").getAttribute("href")).toBe("/x.test");
  expect(page.document.querySelector(".markdown img").getAttribute("src")).toBe("/acme/shop/raw/main/logo.png");
  expect(page.document.querySelector("main script")).toBeNull();
});

test("a file has colours and a link to each line", async () => {
  const page = await open("/blob/main/src/sum.ts");
  expect(texts(page, ".source .text")).toEqual(["// Adds.", "export const sum = 1 < 2;"]);
  expect(texts(page, ".hljs-keyword")).toEqual(["export", "const"]);
  expect(page.document.querySelector("#L2 a").getAttribute("href")).toBe("#L2");
});

test("a link reaches a file whose name needs escaping", async () => {
  const address = link(await open("/tree/main/docs/"), ODD.slice(5)).getAttribute("href");
  expect(texts(await visitor.open(address), ".source .text")).toEqual(["odd"]);
});

test.each([
  ["a branch with a slash", () => "feature/sum", "changed"],
  ["a full ref", () => "refs/heads/feature/sum", "changed"],
  ["an annotated tag", () => "v1.0", "// Adds."],
  ["a short commit id", () => first.slice(0, 8), "// Adds."],
])("a file can be read at %s", async (_name, ref, firstLine) => {
  expect(texts(await open(`/blob/${ref()}/src/sum.ts`), ".source .text")[0]).toBe(firstLine);
});

test("raw files are exact, and only images keep their type", async () => {
  const [picture, html, large] = await Promise.all(
    ["logo.png", "page.html", "large.txt"].map((name) => download(`/raw/main/${name}`)),
  );
  expect([picture.headers.get("content-type"), Buffer.from(await picture.bytes())]).toEqual(["image/png", PICTURE]);
  expect(html.headers.get("content-type")).toStartWith("text/plain");
  expect((await large.text()).length).toBe(2_200_000);
  expect((await open("/blob/main/large.txt")).text).toContain("too large to show");
});

test.each(["tar.gz", "zip"])("a %s archive holds the files of its ref", async (format) => {
  const response = await download(`/archive/feature/sum.${format}`);
  expect(response.headers.get("content-disposition")).toContain(`shop-feature-sum.${format}`);
  const files = await new Bun.Archive(await response.bytes()).files();
  expect(await files.get("shop-feature-sum/src/sum.ts").text()).toBe("changed\n");
});

test("history can be narrowed to a path, and read a page at a time", async () => {
  expect(texts(await open("/commits/feature/sum/src"), ".commit-row a.title")).toEqual([
    "Change the sum",
    "Change files",
  ]);
  const { commits, next } = await repository.get("/api/repos/commits", { limit: 1 });
  const rest = await repository.get("/api/repos/commits", { cursor: next });
  expect([commits[0].parents, rest.commits[0].sha, rest.commits.length, rest.next]).toEqual([[first], first, 2, null]);
});

test("history shows each commit's checks, and one with no report is not green", async () => {
  const built = await instance.repository();
  const runner = await instance.stubRunner();
  for (const outcome of ["succeeded", "failed"]) {
    await built.start(WORKFLOW, { outcome });
    await runner.drain({ build: outcome });
  }
  await instance.quiet();
  const page = await visitor.open(`${built.path}/commits`);
  expect(texts(page, ".commit-row > :first-child")).toEqual(["failed", "succeeded", "–"]);
  expect(texts(await visitor.open(`${built.path}/commit/main`), '[aria-label="Checks"] .state')[0]).toContain("failed");
});

test("a commit shows its message and its changes, even with no parent", async () => {
  const page = await open("/commit/main");
  expect([texts(page, "h1"), texts(page, "pre"), texts(page, ".text.added")]).toEqual([
    ["Add a later file"],
    ["With a reason."],
    ["later"],
  ]);
  const root = await repository.git("rev-list", "--max-parents=0", "HEAD");
  expect(texts(await open(`/commit/${root}`), ".text.added")).toEqual(["# Example"]);
  expect((await repository.get("/api/repos/changes", { head: "feature/sum" })).files).toEqual([
    { path: "src/sum.ts", old_path: "src/sum.ts", status: "modified", additions: 1, deletions: 2, binary: false },
  ]);
});

test("three dots compare from where the branches parted, and two compare their tips", async () => {
  await open("/compare");
  const page = await visitor.press("Compare", { head: "feature/sum" });
  expect(page.text).toContain("1 commit ahead of main, and 1 behind");
  expect(texts(page, ".diff-file summary code")).toEqual(["src/sum.ts"]);
  expect(link(page, "Open a pull request").getAttribute("href")).toBe(
    "/acme/shop/pulls/new?base=main&head=feature%2Fsum",
  );
  expect(texts(await open("/compare/main..feature/sum"), ".diff-file summary code")).toEqual([
    "later.txt",
    "src/sum.ts",
  ]);
});

test("branches and tags are listed with the commits that they lead to", async () => {
  expect(texts(await open("/branches"), ".rows .title").sort()).toEqual(["feature/sum", "main"]);
  const { refs } = await repository.get("/api/repos/refs", { kind: "tag" });
  expect(refs).toMatchObject([{ name: "v1.0", sha: first, subject: "First release" }]);
});

const PAGES = ["", "/blob/main/README.md", "/raw/main/README.md", "/archive/main.zip", "/commits", "/commit/main"];

test.each([...PAGES, "/compare/v1.0...main", "/branches"])("a stranger is not shown %p", async (path) => {
  expect((await download(path)).status).toBe(200);
  const stranger = await instance.user(instance.uniqueName("stranger")).browse();
  expect((await stranger.open(`/acme/shop${path}`)).status).toBe(404);
});

test("no ref or path is taken as an option, or causes a fault", async () => {
  const piece = fc.constantFrom(
    "main",
    "src",
    "/",
    "..",
    ".",
    "--output=x",
    "-",
    "\0",
    "\n",
    ":",
    "^",
    "*",
    "@{1}",
    "é",
  );
  const text = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(""));
  const routes = ["contents", "raw", "commits", "archive", "compare"];
  const ref = fc.oneof(fc.constant("main"), text);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...routes), ref, text, async (route, ref, path) => {
      const fields = { owner: "acme", repo: "shop", ref, head: ref, path };
      const response = await instance.admin.request("GET", `/api/repos/${route}`, fields);
      await response.bytes();
      expect([200, 404, 422]).toContain(response.status);
    }),
    { seed: 11, numRuns: 150 },
  );
});
