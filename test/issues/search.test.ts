import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import fc from "fast-check";
import { Refusal } from "../../src/common/refusal.ts";
import { DAY } from "../../src/common/time.ts";
import { searchIssues } from "../../src/forge/issues/search/everywhere.ts";
import { updateIndex } from "../../src/forge/issues/search/indexing.ts";
import { parseRange, readTime } from "../../src/forge/issues/search/ranges.ts";
import { purgeDeletedRepositories } from "../../src/upkeep/purge.ts";
import { Caller } from "../support/caller.ts";
import { fillIssues } from "../support/discussions.ts";
import { Instance } from "../support/instance.ts";
import { Project } from "../support/project.ts";
import { holds, textOf } from "../support/properties.ts";

let instance, shop, open, writer, reader, stranger, secondDay;

const numbers = (items) => items.map(({ number }) => number);
const inShop = async (q, caller = writer) => {
  return numbers((await caller.get("/api/search/issues", { q: `repo:guild/shop ${q}` })).issues);
};
const everywhere = async (caller, q) => {
  const { issues, total } = await caller.get("/api/search/issues", { q });
  expect(total).toBe(issues.length);
  return issues.map(({ repository, number }) => `${repository}#${number}`);
};

beforeAll(async () => {
  instance = await Instance.start();
  [writer, reader, stranger] = ["writer", "reader", "stranger"].map((name) => instance.user(name));
  await instance.admin.post("/api/organisations", { organisation: "guild" });
  shop = await Project.create(instance, undefined, { owner: "guild", name: "shop" });
  open = await Project.create(instance, undefined, { name: "open", isPrivate: false });
  const [asWriter, asReader] = [await shop.withMember(writer), await shop.withMember(reader, "read")];
  const { db } = instance.app;
  const [organisationId] = db.column("SELECT id FROM accounts WHERE name = 'guild'");
  const teamId = db.insert("teams", { organisationId, name: "web" });
  db.insert("members", { organisationId, userId: writer.account.id, role: "member" });
  db.insert("team_members", { teamId, organisationId, userId: writer.account.id });

  await shop.post("/api/repos/milestones", { title: "Version 2" });
  const first = { title: "Checkout crashes", body: "It happens when the cart is empty.", milestone: "Version 2" };
  await shop.post("/api/repos/issues", { ...first, labels: ["bug", "help wanted"], assignees: ["writer"] });
  await asReader.post("/api/repos/issues", { title: "Café Straße Łódź", body: "ПРИВЕТ, @Writer and `@acme`" });
  instance.skipTime(2 * DAY);
  secondDay = new Date(instance.app.now() - DAY).toISOString().slice(0, 10);
  await shop.post("/api/repos/issues", { title: "购物车是空的", body: "カートが空です ตะกร้าว่าง 🚀", labels: ["docs"] });
  await shop.post("/api/repos/issues/update", { number: 3, state: "closed", state_reason: "not_planned" });
  for (const body of ["Only with a coupon", "Safari too"])
    await asReader.post("/api/repos/issues/comments", { number: 1, body });
  await shop.post("/api/repos/issues/lock", { number: 2 });

  const approved = await shop.propose("fix-cart", { "a.txt": "a\n" });
  await asWriter.review(approved, "approved", {
    body: "Splendid",
    comments: [{ path: "a.txt", line: 1, body: "Rounding" }],
  });
  const draft = await shop.propose("later", { "b.txt": "b\n" }, { draft: true });
  await asReader.review(draft, "approved");
  db.insert("review_requests", { issueId: db.column("SELECT max(id) FROM issues")[0], teamId, isPending: true });
  const merged = await shop.propose("done", { "c.txt": "c\n" });
  await asWriter.review(merged, "changes_requested");
  await shop.merge(merged);
  await shop.protect({ required_approvals: 1 });
  await open.post("/api/repos/issues", { title: "An empty cart, in public" });
});
afterAll(() => instance.stop());

test.each([
  ["cart empty", [1]],
  ["EMPTY checkout crash", [1]],
  ["empty coupon safari", [1]],
  ['"cart is empty"', [1]],
  ["“cart is empty”", [1]],
  ['"empty cart"', []],
  ['"coupon safari" OR "too only"', []],
  ["cart -coupon", [4]],
  ["NOT cart is:issue", [3, 2]],
  ["coupon OR splendid", [4, 1]],
  ["rounding", [4]],
  ["cart in:title", [4]],
  ["cart in:body,comments", [1]],
  ["#3", [3]],
  ["cafe STRASSE lodz привет", [2]],
  ["cafe\u0301", [2]],
  ["购物车", [3]],
  ["车购", []],
  ["ｶｰﾄ ว่าง 🚀", [3]],
  ["Error: std::vector https://example.com --force", []],
  ["is:issue is:open", [2, 1]],
  ["is:pr state:closed", [6]],
  ["is:merged", [6]],
  ["is:unmerged", [5, 4]],
  ["is:locked", [2]],
  ['reason:"not planned"', [3]],
  ["author:READER", [2]],
  ["author:reader author:writer", [2]],
  ["-author:acme", [2]],
  ["assignee:@me", [1]],
  ["no:assignee no:label is:issue", [2]],
  ['label:BUG label:"help wanted"', [1]],
  ["label:bug,docs", [3, 1]],
  ["label:bug OR label:docs", [3, 1]],
  ["label:bug label:docs", []],
  ['milestone:"version 2"', [1]],
  ['-milestone:"version 2" is:issue', [3, 2]],
  ["mentions:writer", [2]],
  ["mentions:acme", []],
  ["commenter:reader", [5, 1]],
  ["involves:@me", [6, 4, 2, 1]],
  ["review-requested:@me", [5]],
  ["user-review-requested:@me", []],
  ["team-review-requested:guild/web", [5]],
  ["reviewed-by:writer", [6, 4]],
  ["review:approved", [4]],
  ["review:changes_requested", [6]],
  ["review:none", [5]],
  ["review:required", [5]],
  ["draft:true", [5]],
  ["draft:false base:main", [6, 4]],
  ["head:fix", [4]],
  ["head:guild:later", [5]],
  ["created:<SECOND", [2, 1]],
  ["updated:*..SECOND", []],
  ["closed:>=SECOND", [6, 3]],
  ["-closed:>SECOND is:issue", [2, 1]],
  ["merged:>SECOND", [6]],
  ["comments:>1", [1]],
  ["is:issue sort:created-asc", [1, 2, 3]],
  ["is:issue sort:comments", [1, 3, 2]],
])("%s", async (written, expected) => {
  const q = written.replace("SECOND", secondDay);
  expect(await inShop(q)).toEqual(expected);
  const listed = await shop.as(writer).get("/api/repos/issues", { q, state: "all", with_pulls: true });
  expect(numbers(listed.issues)).toEqual(expected);
});

test.each([
  ["lable:bug", 'There is no qualifier "lable". Did you mean "label"?'],
  ["constructor:x", 'There is no qualifier "constructor".'],
  ["is:opne", 'is: cannot be "opne". Did you mean "open"?'],
  ["created:2030-02-30", "Write it like created:>=2030-01-31"],
  ["-sort:updated", "sort: cannot be negated."],
  ['label:""', "needs a value"],
  ["cart OR is:open", "OR goes between"],
  ["(label:a OR label:b)", "cannot be put in brackets"],
  ["???", "Only letters, digits and emoji"],
  ["a ".repeat(21), "up to 20 words"],
  [`label:${"a,".repeat(21)}`, "up to 20 values"],
  ["a".repeat(1001), "up to 1,000 characters"],
])("%s is refused", async (q, message) => {
  await expect(writer.get("/api/search/issues", { q })).rejects.toThrow(message);
});

test("any text is answered or refused, and never reaches SQLite as syntax", () => {
  const pieces = [
    ..." \"-:,*()^{}'§\0\ud800",
    " OR ",
    " NOT ",
    "NEAR",
    "cart",
    "车",
    "label:",
    "in:title ",
    "created:",
    "head:",
    "..",
    "2030-01-01",
  ];
  const actor = { kind: "user", user: writer.account };
  holds(
    fc.property(textOf(pieces), (q) => {
      try {
        expect(searchIssues(instance.app.db, actor, { q, limit: 1 }).total).toBeLessThanOrEqual(7);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    }),
  );
});

test("a time covers as much as it names, in its own zone", () => {
  const at = Date.parse;
  expect(parseRange("2030-01-31", readTime)).toEqual({ least: at("2030-01-31"), beyond: at("2030-02-01") });
  expect(parseRange(">2030-01-31T12:00:00+02:00", readTime).least).toBe(at("2030-01-31T10:00:01Z"));
});

test("a state or an order in the search overrules the list's, and its cursor follows", async () => {
  expect(numbers((await shop.get("/api/repos/issues", { q: "is:closed" })).issues)).toEqual([3]);
  const search = { q: "sort:comments", limit: 1 };
  const { issues, next } = await shop.get("/api/repos/issues", search);
  const rest = await shop.get("/api/repos/issues", { ...search, cursor: next });
  expect(numbers([...issues, ...rest.issues])).toEqual([1, 2]);
});

describe("nobody finds what they may not read", () => {
  test("in results or in counts", async () => {
    const all = ["acme/open#1", "guild/shop#4", "guild/shop#1"];
    expect(await everywhere(reader, "cart")).toEqual(all);
    expect(await everywhere(reader, "cart user:acme repo:guild/shop")).toEqual(all);
    expect(await everywhere(reader, "cart org:guild is:private")).toEqual(all.slice(1));
    for (const caller of [stranger, new Caller(instance)]) expect(await everywhere(caller, "cart")).toEqual([all[0]]);
    expect(await everywhere(reader.withToken({ scopes: { issues: "read" } }), "cart")).toEqual([all[0], all[2]]);
    expect(await everywhere(reader.withToken({ scopes: { pull_requests: "read" } }), "cart")).toEqual(all.slice(0, 2));
  });

  test("nor whether a repository exists, or who is in a team", async () => {
    for (const name of ["shop", "absent"]) {
      await expect(everywhere(stranger, `repo:guild/${name}`)).rejects.toThrow(
        `422 There is no repository guild/${name},`,
      );
    }
    expect(await inShop("review-requested:writer", reader)).toEqual([]);
  });
});

test("GitHub's endpoint pages, counts and sorts", async () => {
  const fields = { q: "is:issue repo:guild/shop", sort: "created", order: "asc", per_page: 2 };
  const response = await reader.request("GET", "/api/v3/search/issues", fields);
  const { items, ...counts } = await response.json();
  expect([numbers(items), counts]).toEqual([
    [1, 2],
    { total_count: 3, incomplete_results: false, search_type: "lexical" },
  ]);
  expect(items[0].repository_url).toEndWith("/api/v3/repos/guild/shop");
  expect(response.headers.get("link")).toMatch(/page=2>; rel="next"/);
});

test("the pages search, explain a mistake, and take GitHub's links", async () => {
  const visitor = await writer.browse();
  const titles = ({ document }) => [...document.querySelectorAll("ol.rows a.title")].map((link) => link.textContent);
  await visitor.open("/search");
  expect(titles(await visitor.press("Search", { q: "empty cart" }))).toEqual([
    "An empty cart, in public",
    "Checkout crashes",
  ]);
  expect((await visitor.press("Search", { q: "lable:bug" })).text).toContain('Did you mean "label"?');
  await visitor.open("/pulls");
  const { document } = visitor.page;
  const requests = [...document.querySelectorAll("a")].find((link) => link.textContent === "Review requests");
  expect(titles(await visitor.open(`/pulls${requests.getAttribute("href")}`))).toEqual(["Add later"]);

  expect(titles(await visitor.open("/guild/shop/issues?q=is:pr+is:merged"))).toEqual(["Add done"]);
  expect(visitor.page.document.querySelector(".segments a").getAttribute("href")).toEndWith("q=is%3Apr&state=open");
  expect((await visitor.press("Filter", { q: "is:nice" })).text).toContain('is: cannot be "nice"');
  expect((await (await new Caller(instance).browse()).open("/issues")).path).toStartWith("/sign-in");
});

test("the index follows edits, deletions and a deleted repository", async () => {
  const other = await Project.create(instance);
  const found = async (q) => (await everywhere(instance.admin, q)).length;
  await other.post("/api/repos/issues", { title: "Aardvark" });
  const { comment } = await other.post("/api/repos/issues/comments", { number: 1, body: "Badger @stranger" });
  await other.post("/api/repos/issues/update", { number: 1, title: "Capybara" });
  expect([await found("aardvark"), await found("capybara badger mentions:stranger")]).toEqual([0, 1]);
  await other.post("/api/repos/issues/comments/update", { comment: comment.id, body: "Dingo" });
  expect([await found("badger"), await found("mentions:stranger"), await found("dingo")]).toEqual([0, 0, 1]);
  await other.post("/api/repos/issues/comments/delete", { comment: comment.id });
  expect(await found("dingo")).toBe(0);

  for (const body of ["Emu", ...Array(6).fill("log ".repeat(16_000)), "Ferret"]) {
    await other.post("/api/repos/issues/comments", { number: 1, body });
  }
  expect(await found("emu ferret")).toBe(1);

  await other.post("/api/repos/delete", { confirm: other.path.slice(1) });
  expect(await found("capybara")).toBe(0);
  await purgeDeletedRepositories(instance.app);
  await updateIndex(instance.app.db);
  expect(instance.app.db.column("SELECT rowid FROM issue_words('capybara')")).toEqual([]);
});

test("a word that thousands have is paged and counted", async () => {
  const crowded = await instance.repository();
  fillIssues(crowded, 2100);
  await updateIndex(instance.app.db);
  const { issues, total } = await instance.admin.get("/api/search/issues", { q: "text -2100", limit: 2 });
  expect([numbers(issues), total]).toEqual([[2099, 2098], 2099]);
  expect(numbers((await crowded.get("/api/repos/issues", { q: "text", limit: 1 })).issues)).toEqual([2100]);
});
