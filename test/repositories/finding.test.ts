import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { MIB } from "../../src/common/sizes.ts";
import { WorkSlots } from "../../src/common/work-slots.ts";
import { folderWalks, heavyReads } from "../../src/git/heavy-reads.ts";
import { Person } from "../cli/terminal.ts";
import { launchChromium, openTab } from "../support/chromium.ts";
import { job, sharedInstance, workflow } from "../support/scene.ts";
import { sh } from "../support/shell.ts";

const OLD_NAME = 'old "é"\t.ts';
const numbered = (changes = {}) =>
  Array.from({ length: 200 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join("");

let shop;
let visitor;
const sha = {};
const shared = sharedInstance({}, async (instance) => {
  shop = await instance.repository({ name: "shop" });
  sha.first = await shop.commit(
    {
      ".github/workflows/ci.yml": workflow({ build: job() }, { name: "Main CI", on: "workflow_dispatch" }),
      [OLD_NAME]: numbered(),
      "docs/cart.md": "The Cart is empty.\nÉcole <b>total()</b>\n",
      "src/basket.ts": 'const cart = "empty";\r\nrun --force /usr/bin\n',
      "src/[id]/copy.ts": 'const cart = "empty";\r\nrun --force /usr/bin\n',
      "minified.js": `${"x".repeat(5000)}needle${"y".repeat(5000)}`,
      "many.txt": "again\n".repeat(20_001),
      "slow.txt": `${"a".repeat(60)}!b\n`,
      "huge.txt": "cart\n".repeat(300_000),
      "cart.bin": Buffer.from("cart\0empty"),
    },
    "Start",
  );
  sha.edit = await shop.commit({ [OLD_NAME]: numbered({ 3: "three", 4: "four" }) }, "Spell <i>two</i>");
  await shop.git("mv", OLD_NAME, "src/cart.ts");
  sha.move = await shop.commit({}, "Move it");
  sha.format = await shop.commit({ "src/cart.ts": numbered({ 3: "three;", 4: "four" }) }, "Format");
  const ignored = `# Formatting\n${sha.format}\n${"1".repeat(40)}\nnonsense\n`;
  sha.last = await shop.push({ ".git-blame-ignore-revs": ignored }, { message: "Ignore it" });
  await shop.push({ "new.txt": "unreleased\n" }, { ref: "refs/heads/feature/new" });
  visitor = await instance.admin.browse();
});

const open = (path) => visitor.open(`/acme/shop${path}`);
const texts = ({ document }, selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
const search = (q, fields) => shop.get("/api/repos/search", { q, ...fields });
const pathsOf = ({ files }) => files.map(({ path }) => path);

/** Takes the administrator's turn until it is disposed of. */
function holdTurn(slots) {
  const { promise, resolve } = Promise.withResolvers();
  slots.run(`account ${shared.instance.admin.account.id}`, () => promise);
  return { [Symbol.dispose]: resolve };
}

describe("blame", () => {
  const rangesOf = async (fields) => {
    const { ranges } = await shop.get("/api/repos/blame", { path: "src/cart.ts", ...fields });
    return ranges.map((range) => [range.line, range.lines.length, range.sha]);
  };

  test("groups lines by commit, and looks through ignored commits unless told not to", async () => {
    expect(await rangesOf()).toEqual([
      [1, 2, sha.first],
      [3, 2, sha.edit],
      [5, 196, sha.first],
    ]);
    expect((await rangesOf({ ignore_revs: false })).slice(1, 3)).toEqual([
      [3, 1, sha.format],
      [4, 1, sha.edit],
    ]);
  });

  test("leads to the blame before a commit, under the file's name at the time", async () => {
    const page = await open("/blame/main/src/cart.ts");
    expect(texts(page, ".blame-origin .title")).toEqual(["Start", "Spell <i>two</i>", "Start"]);
    expect(page.text).toContain("Ignoring 1 commit");
    const before = await visitor.open(
      page.document.querySelectorAll(".blame-before")[1].firstChild.getAttribute("href"),
    );
    expect(texts(before, "h1")).toEqual([`shop / ${OLD_NAME}`]);
    expect(texts(before, ".source .text")[2]).toBe("line 3");
  });

  test.each([
    ["huge.txt", 413, "limit of 1"],
    ["many.txt", 413, "limit of 20,000 lines"],
    ["cart.bin", 422, "is binary"],
    ["src", 404, "is not a file"],
    ["--help", 404, "There is no file"],
  ])("of %s is refused", async (path, status, words) => {
    expect(await open(`/blame/main/${path}`)).toMatchObject({ status, html: expect.stringContaining(words) });
  });
});

describe("the file finder", () => {
  test("puts a file's own name first, and works without script", async () => {
    await open("/find/feature/new");
    expect(texts(await visitor.press("Find", { q: "CART ts" }), "#found-files a")).toEqual(["src/cart.ts"]);
    const { paths, total } = await shop.get("/api/repos/files", { q: "ca", limit: 2 });
    expect({ paths, total }).toEqual({ paths: ["cart.bin", "src/cart.ts"], total: 4 });
  });
});

describe("code search", () => {
  const SOURCES = ["src/[id]/copy.ts", "src/basket.ts"];

  test.each([
    ["EMPTY cart", ["docs/cart.md", ...SOURCES]],
    ["cart AND force", SOURCES],
    ['"is empty"', ["docs/cart.md"]],
    ['"empty is"', []],
    ['"= \\"empty\\""', SOURCES],
    ["c.rt", []],
    ["/c.rt =/", SOURCES],
    ["/(?-i)Cart/ total()", ["docs/cart.md"]],
    ["école", ["docs/cart.md"]],
    ["--force /usr/bin", SOURCES],
    ["cart path:SRC/", SOURCES],
    ["cart path:/cart", []],
    ["cart path:*.md path:basket", ["docs/cart.md", "src/basket.ts"]],
    ["cart path:/src/*.ts", ["src/basket.ts"]],
    ["cart path:[id]/*", ["src/[id]/copy.ts"]],
    ["cart -path:docs NOT path:copy", ["src/basket.ts"]],
    ["unreleased", []],
  ])("%s", async (q, paths) => {
    expect(pathsOf(await search(q))).toEqual(paths);
  });

  test.each([
    ["/(/", "is not a regular expression"],
    ["/(a+)+b/ path:slow", "over the limit of work"],
    ["/(*NO_JIT)a/", "may not start with"],
    ["a OR b", 'has no "OR"'],
    ["cart language:go", "path:*.go"],
    ["cart path:/^src/", "takes no regular expression"],
    ["path:src", "file finder"],
    ["a ".repeat(11), "up to 10"],
    ["a".repeat(257), "256"],
    ["a\nb", "one line"],
  ])("%p is refused, and stays on the page", async (q, words) => {
    const page = await open(`/search?${new URLSearchParams({ q })}`);
    expect(texts(page, "[role=alert]")).toEqual([expect.stringContaining(words)]);
    expect(page.document.querySelector("[name=q]").getAttribute("value")).toBe(q);
  });

  test("reads any ref, pages, and says what it left out", async () => {
    expect(pathsOf(await search("unreleased", { ref: "feature/new" }))).toEqual(["new.txt"]);
    const first = await search("cart", { limit: 2 });
    const second = await search("cart", { limit: 2, cursor: first.next });
    expect([...pathsOf(first), ...pathsOf(second)]).toEqual(["docs/cart.md", ...SOURCES]);
    expect([first.large_files, second.large_files, second.next]).toEqual([1, 0, null]);
    expect((await search("again")).files).toMatchObject([{ more: true, lines: { length: 10 } }]);
    expect((await search("needle")).files[0].lines[0].text).toMatch(/^…x{80}needley{314}…$/);
  });

  test("marks what matched, keeps it as text, and links to the line", async () => {
    await open("/search");
    const page = await visitor.press("Search", { q: "école /t\\w+l/" });
    expect(texts(page, ".source .text")).toEqual(["École <b>total()</b>"]);
    expect(texts(page, "mark")).toEqual(["École", "total"]);
    expect(page.document.querySelector(".number a").getAttribute("href")).toBe(
      "/acme/shop/blob/main/docs/cart.md?plain=1#L2",
    );
  });

  test("a pattern that would take for ever is cut off, and keeps what it had found", async () => {
    const repository = await shared.instance.repository();
    const firstBatch = Array.from({ length: 16 }, (_, index) => [`b${index}`, "x".repeat(MIB)]);
    await repository.push({
      a: "ab\n",
      ...Object.fromEntries(firstBatch),
      slow: `${"a".repeat(22)}!b\n`.repeat(40_000),
    });
    const found = await repository.get("/api/repos/search", { q: "/(a+)+b/" });
    expect(found).toMatchObject({ files: [{ path: "a" }], out_of_time: true, next: expect.any(String) });
  });

  test("a commit of a million folders is listed only as far as the limit", async () => {
    const repository = await shared.instance.repository();
    const makeTree = (input) => sh(["git", "mktree"], { cwd: repository.tree, input });
    let tree = await makeTree("");
    for (let depth = 0; depth < 3; depth++) {
      tree = await makeTree(Array.from({ length: 100 }, (_, name) => `040000 tree ${tree}\t${name}\n`).join(""));
    }
    await repository.tryPush(`${await repository.git("commit-tree", "-m", "Folders", tree)}:refs/heads/wide`);
    for (const path of ["/api/repos/files", "/api/repos/search"]) {
      expect(await repository.get(path, { q: "x", ref: "wide" })).toMatchObject({ truncated: true });
    }
  });

  test("one person's flood is refused, and holds nobody else up", async () => {
    const other = shared.instance.user("root", { isAdmin: true });
    let flood;
    {
      using _turn = holdTurn(heavyReads);
      flood = Array.from({ length: 9 }, () => open("/search?q=needle"));
      expect((await Promise.race(flood)).status).toBe(429);
      expect(pathsOf(await shop.as(other).get("/api/repos/search", { q: "needle" }))).toEqual(["minified.js"]);
    }
    expect((await Promise.all(flood)).filter(({ status }) => status === 200)).toHaveLength(8);
  });

  test("no more run at once than there are slots, and a wait has an end", async () => {
    const slots = new WorkSlots({ atOnce: 2, mostWaiting: 1, mostWaitingPerCaller: 1, longestWait: 1 }, "Full.");
    const { promise, reject } = Promise.withResolvers();
    const tasks = ["a", "b", "c", "d"].map((caller) =>
      slots.run(caller, () => promise).catch(({ message }) => message),
    );
    await tasks[2];
    reject(new Error("Ran."));
    expect(await Promise.all(tasks)).toEqual(["Ran.", "Ran.", "Full.", "Full."]);
    expect(await slots.run("a", async () => "Free.")).toBe("Free.");
  });
});

describe("history", () => {
  async function followed(repository, path) {
    const subjects = [];
    for (let cursor = ""; cursor !== null; ) {
      const page = await repository.get("/api/repos/commits", { path, follow: true, limit: 2, cursor });
      subjects.push(...page.commits.map(({ message }) => message));
      cursor = page.next;
    }
    return subjects;
  }

  async function lastCommits(repository, path) {
    const { entries } = await repository.get("/api/repos/last-commits", { path });
    return Object.fromEntries(entries.map((entry) => [entry.path, entry.commit.subject]));
  }

  test("follows a rename, from page to page", async () => {
    expect(await followed(shop, "src/cart.ts")).toEqual(["Format", "Move it", "Spell <i>two</i>", "Start"]);
    expect(await followed(shop, "src")).toEqual(["Format", "Move it", "Start"]);
    expect(texts(await open("/commits/main/src/cart.ts"), ".commit-row small")).toEqual([`Renamed from ${OLD_NAME}`]);
  });

  test("holds across merges, a name used twice, and a copy", async () => {
    const repository = await shared.instance.repository();
    const { git, commit } = { git: repository.git.bind(repository), commit: repository.commit.bind(repository) };
    await commit({ a: numbered(), kept: "1", "lib/x": "1" }, "Add");
    await git("switch", "--create", "side");
    await git("mv", "a", "b");
    await commit({ "lib/y": "1" }, "To b");
    await git("switch", "main");
    await repository.push({ a: numbered({ 1: "one" }), "lib/x": "2" }, { message: "Edit a" });
    expect(await lastCommits(repository)).toMatchObject({ a: "Edit a", kept: "Add", lib: "Edit a" });
    await git("merge", "--message", "Merge", "side");
    await git("switch", "--create", "dropped");
    await commit({ kept: "2" }, "Dropped");
    await git("switch", "main");
    await git("merge", "--strategy=ours", "--no-ff", "--message", "Drop", "dropped");
    await git("mv", "b", "a");
    await commit({}, "Back to a");
    await repository.push({ copy: numbered({ 1: "one" }) }, { message: "Copy" });

    const history = await followed(repository, "a");
    expect(history.toSorted()).toEqual(["Add", "Back to a", "Edit a", "Merge", "To b"]);
    expect(await followed(repository, "copy")).toEqual(["Copy"]);
    const found = { ...(await lastCommits(repository)), ...(await lastCommits(repository, "lib")) };
    expect(Object.keys(found)).toEqual(expect.arrayContaining(["a", "copy", "kept", "lib", "lib/x", "lib/y"]));
    for (const [path, subject] of Object.entries(found)) {
      expect([path, subject]).toEqual([path, await git("log", "-1", "--format=%s", "--", path)]);
    }
  });

  test("a folder does not wait for its last commits, and links to them", async () => {
    let link;
    {
      using _turn = holdTurn(folderWalks);
      const page = await open("/tree/main/src");
      expect(texts(page, ".last-commit")).toEqual(["", "", ""]);
      link = page.document.querySelector("[data-last-commits]").getAttribute("href");
    }
    expect(texts(await visitor.open(link), ".last-commit .title")).toEqual(["Start", "Start", "Format"]);
    expect(texts(await open("/tree/main/src"), ".last-commit .title")).toHaveLength(3);
  });
});

describe("in Chromium", () => {
  let browser;
  let tab;
  beforeAll(async () => {
    browser = await launchChromium();
    tab = await openTab(browser, shared.instance.admin);
  });
  afterAll(() => browser.close());

  test("last commits are filled in, and t finds a file", async () => {
    {
      using _turn = holdTurn(folderWalks);
      await tab.goto("/acme/shop/tree/main/docs");
    }
    expect(await tab.textContent(".last-commit .title")).toBe("Start");
    await tab.keyboard.press("t");
    await tab.waitForURL("**/find/main");
    await tab.locator("input:focus").pressSequentially("bskt");
    await tab.getByRole("status").getByText("1 file", { exact: true }).waitFor();
    await tab.keyboard.press("Enter");
    await tab.waitForURL("**/blob/main/src/basket.ts");
  });

  test("a range is chosen with Shift, and kept by the permalink and the blame", async () => {
    const chosen = () => tab.locator(".chosen .number").allTextContents();
    await tab.goto("/acme/shop/blob/main/src/cart.ts");
    await tab.click("#L152 a");
    await tab.click("#L150 a", { modifiers: ["Shift"] });
    expect(await chosen()).toEqual(["150", "151", "152"]);
    await tab.keyboard.press("y");
    await tab.waitForURL(`**/blob/${sha.last}/src/cart.ts#L150-L152`);
    await tab.keyboard.press("b");
    await tab.waitForURL(`**/blame/${sha.last}/src/cart.ts#L150-L152`);
    expect(await chosen()).toEqual(["150", "151", "152"]);
    expect((await tab.locator("#L150").boundingBox()).y).toBeWithin(0, 800);
  });

  test("avatars are drawn by the server", async () => {
    await shop.post("/api/repos/issues", { title: "Broken" });
    for (const path of ["/acme", "/acme/shop/issues", "/acme/shop/issues/1"]) {
      await tab.goto(path);
      const widths = await tab.$$eval(".avatar", (images) => images.map(({ naturalWidth }) => naturalWidth));
      expect(widths).toEqual([168, 168]);
    }
  });
});

test("avatar_url is a picture that depends only on the name", async () => {
  const { instance } = shared;
  const headers = { authorization: `Bearer ${instance.admin.token}` };
  const { owner } = await (await fetch(`${instance.url}/api/v3/repos/acme/shop`, { headers })).json();
  const addresses = [
    owner.avatar_url,
    ...["ACME", "nobody"].map((name) => `${instance.url}/assets/avatars/${name}.png`),
  ];
  const [own, upperCase, other] = await Promise.all(addresses.map(async (address) => (await fetch(address)).bytes()));
  expect(own).toEqual(upperCase);
  expect(other).not.toEqual(own);
  expect(Buffer.from(other.subarray(1, 4)).toString()).toBe("PNG");
});

test.each([
  ["/actions", "/runs"],
  ["/actions/workflows/ci.yml", "/runs?workflow=.github/workflows/ci.yml"],
  [
    '/actions?query=workflow:"Main CI"+branch:main+is:failure',
    "/runs?workflow=.github/workflows/ci.yml&branch=main&state=failed",
  ],
])("%s leads to the runs", async (address, wanted) => {
  const { status, path } = await open(address);
  expect([status, decodeURIComponent(path)]).toEqual([200, `/acme/shop${wanted}`]);
});

test.each(["shop", "shop/cart/v2", "shop/issues", "shop/settings", "missing", "missing/cart"])(
  "go is told where %s would be, whether it is private or missing",
  async (path) => {
    const { url } = shared.instance;
    const response = await fetch(`${url}/acme/${path}?go-get=1`);
    const [name] = path.split("/");
    expect(response.status).toBe(200);
    expect(await response.text()).toContain(
      `<meta name="go-import" content="127.0.0.1/acme/${name} git ${url}/acme/${name}.git">`,
    );
  },
);

test("each has a command", async () => {
  const { instance } = shared;
  const env = { REVIEWOS_URL: instance.url, REVIEWOS_TOKEN: instance.admin.token, REVIEWOS_REPOSITORY: "acme/shop" };
  const run = (line) => new Person(instance.root, shop.tree).runs(`repo ${line}`, { env });
  expect(await run("find new.txt --ref feature/new")).toContain("new.txt");
  expect(await run("search cart path:docs")).toContain("docs/cart.md:1:The Cart is empty.");
  expect(await run("log src/cart.ts")).toMatch(/Move it \(renamed from old.*Start/s);
  expect(await run("ls src/")).toMatch(/src\/cart.ts .* Format/);
  expect(await run("blame src/cart.ts --no-ignore-revs")).toMatch(new RegExp(`${sha.format.slice(0, 7)} .* 3 +three;`));
});
