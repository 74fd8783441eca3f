// The manual as a server shows it, which under REVIEWOS_BIN is the copy inside the binary.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { searchManual } from "../../src/server/pages/manual-files.ts";
import { serve } from "../support/served.ts";
import { PROJECT, scratchFolder } from "../support/shell.ts";
import { Visitor } from "../support/visitor.ts";

let root, server;
beforeAll(async () => {
  root = await scratchFolder();
  server = await serve(root.path);
});
afterAll(async () => {
  await server.stop();
  await root[Symbol.asyncDispose]();
});

const pages = new Map();

function open(path) {
  return pages.getOrInsertComputed(path, async () => {
    const answer = await fetch(server.url + path);
    const isPage = answer.headers.get("content-type").startsWith("text/html");
    return { status: answer.status, document: isPage && Visitor.parse(await answer.text()) };
  });
}

async function brokenLinksOn(path) {
  const broken = [];
  for (const element of (await open(path)).document.querySelectorAll("main a, main img")) {
    const address = element.getAttribute("href") ?? element.getAttribute("src");
    if (address.startsWith("http")) continue;
    const [target, id] = address.split("#");
    const { status, document } = await open(target || path);
    if (status !== 200 || (id && !document.getElementById(id))) broken.push(`${path}: ${address}`);
  }
  return broken;
}

test("every page is served to a visitor who has not signed in, and its links and images lead somewhere", async () => {
  const names = readdirSync(join(PROJECT, "docs")).filter((name) => name.endsWith(".md"));
  const broken = await brokenLinksOn("/-/manual");
  for (const name of names) broken.push(...(await brokenLinksOn(`/-/manual/${name}`)));
  expect(broken).toEqual([]);
});

test("a search leads to the sections that have its words, and nothing outside the manual is served", async () => {
  const { document } = await open("/-/manual?q=Rotating+keys");
  expect(document.querySelector("main p a").textContent).toEndWith("Rotating keys");
  expect(await brokenLinksOn("/-/manual?q=the")).toEqual([]);
  for (const path of ["nope.md", "..%2Fpackage.json", "images"]) {
    expect((await open(`/-/manual/${path}`)).status).toBe(404);
  }
});

test("an error links into it, and so does each empty page that names a guide", async () => {
  const { document } = await open("/nobody/nothing");
  expect((await open(document.querySelector(".empty > a:last-child").getAttribute("href"))).status).toBe(200);
  const views = [...new Bun.Glob("views/**/*.tsx").scanSync(PROJECT)].map((path) =>
    readFileSync(join(PROJECT, path), "utf8"),
  );
  const guides = [...views.join("").matchAll(/ guide="([\w-]+)"/g)].map(([, name]) => name);
  expect(guides.length).toBeGreaterThan(10);
  for (const name of guides) expect((await open(`/-/manual/${name}.md`)).status, name).toBe(200);
});

test.each([
  ["main is protected: changes need 1 approval", "is protected: changes need"],
  ['The required check "unit" has not reported.', "has not reported"],
  ['There is no environment "live". Create it first', "There is no environment"],
])("an error that is pasted into the search leads to its entry: %s", async (q, entry) => {
  expect((await searchManual(q))[0]).toMatchObject({
    page: "troubleshooting.md",
    excerpt: expect.stringContaining(entry),
  });
});

test("a page is found without its ending", async () => {
  const answer = await fetch(`${server.url}/-/manual/tutorial`, { redirect: "manual" });
  expect(answer.headers.get("location")).toBe("/-/manual/tutorial.md");
});
