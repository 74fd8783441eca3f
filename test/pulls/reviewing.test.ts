// Pending reviews, ranges, suggestions, viewed marks and attachments.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { findSuggestionBlock, writeSuggestionBlock } from "../../src/common/suggestion-block.ts";
import { replaceLines } from "../../src/git/replace-lines.ts";
import { numbered, Project } from "../support/project.ts";
import { holds, textOf } from "../support/properties.ts";
import { sharedInstance } from "../support/scene.ts";
import { Visitor } from "../support/visitor.ts";

const shared = sharedInstance({ attachment_bytes: 100 });
const PULLS = "/api/repos/pulls";
const TEXT = numbered(40);
const withLines = (changes) => TEXT.replace(/^line (\d+)$/gm, (line, number) => changes[number] ?? line);
const suggesting = (...lines) => `Try this:\n${writeSuggestionBlock(lines)}`;

async function proposed(files = { "a.txt": withLines({ 5: "five" }), "b.txt": "b\n" }, onBase = {}) {
  const { instance } = shared;
  const author = await Project.create(instance, { "a.txt": TEXT, ...onBase });
  const reviewer = await author.withMember(instance.user(instance.uniqueName("reviewer")));
  await author.propose("topic", files);
  const say = async (fields, who = reviewer) => {
    return (await who.post(`${PULLS}/threads`, { number: 1, path: "a.txt", body: "Hm", ...fields })).comment;
  };
  return { author, reviewer, say, read: (who = reviewer) => who.get(`${PULLS}/reviews`, { number: 1 }) };
}

test("pending comments are their author's alone, follow pushes, and arrive as one review and one notification", async () => {
  const { author, reviewer, say, read } = await proposed();
  const keep = (path, fields) => reviewer.post(`${PULLS}/${path}`, { number: 1, body: "unsent-words", ...fields });
  const [kept, doomed] = [await say({ line: 1 }, author), await say({ line: 2 }, author)];
  const { pending: range } = await keep("pending", { path: "a.txt", start_line: 4, line: 6 });
  await keep("pending", { path: "b.txt" });
  for (const { thread } of [kept, doomed]) await keep("pending/reply", { thread });
  await author.post("/api/repos/issues/comments/delete", { comment: doomed.id });

  const visitor = await author.caller.browse();
  const seen = [
    await read(author),
    await author.get("/api/repos/audit"),
    await author.caller.get("/api/notifications"),
  ];
  for (const tab of ["", "/files"]) seen.push((await visitor.open(`${author.path}/pull/1${tab}`)).html);
  expect(JSON.stringify(seen)).not.toContain("unsent-words");
  await expect(author.post(`${PULLS}/pending/update`, { number: 1, pending: range.id, body: "x" })).rejects.toThrow(
    "404",
  );

  await author.change("topic", { "a.txt": `new\n${withLines({ 5: "five" })}` });
  await expect(reviewer.review({ number: 1 }, "approved", { pending: true, sha: range.original_sha })).rejects.toThrow(
    "409",
  );
  await reviewer.review({ number: 1 }, "commented");
  expect((await read()).pending).toHaveLength(4);

  const unread = async () => (await author.caller.get("/api/notifications")).notifications.length;
  const before = await unread();
  const { review } = await reviewer.review({ number: 1 }, "changes_requested", { body: "", pending: true });
  const { threads, pending } = await read();
  expect(
    threads.map(({ path, subject, line, lines, comments }) => [path, subject, line, lines, comments.at(-1).review]),
  ).toEqual([
    ["a.txt", "line", 2, 1, review.id],
    ["a.txt", "line", 7, 3, review.id],
    ["b.txt", "file", 1, 1, review.id],
    ["a.txt", "line", 3, 1, review.id],
  ]);
  expect([pending, (await unread()) - before]).toEqual([[], 1]);
});

test("a range is outdated by a change anywhere in it, and a file's thread follows a rename", async () => {
  const { author, say, read } = await proposed({ "a.txt": withLines({ 5: "five" }), "b.txt": numbered(9) });
  for (const [start_line, line] of [
    [1, 3],
    [10, 30],
    [31, 33],
    [35, 36],
  ])
    await say({ start_line, line });
  await say({ path: "b.txt" });
  const changed = withLines({ 5: "five", 20: "twenty", 32: "line 32\nbetween" });
  await author.change("topic", { "a.txt": changed, "b.txt": null, "c.txt": numbered(9) });
  expect((await read()).threads.map(({ path, line }) => `${path}:${line}`)).toEqual([
    "a.txt:3",
    "a.txt:null",
    "a.txt:null",
    "a.txt:37",
    "c.txt:1",
  ]);
  await expect(say({ start_line: 6, line: 5 })).rejects.toThrow("cannot start at line 6 and end at line 5");
  await expect(say({ start_line: 1, line: 501 })).rejects.toThrow("500 lines at most");
});

test("suggestions become one commit that credits their authors, and none applies twice, stale or over another", async () => {
  const { author, reviewer, say, read } = await proposed();
  const apply = (comments, fields) =>
    author.post(`${PULLS}/suggestions/apply`, { number: 1, comments: comments.map(({ id }) => id), ...fields });
  const grows = await say({ line: 2, body: suggesting("line 2", "more") });
  const range = await say({ start_line: 4, line: 6, body: suggesting("four to six") });
  const deletes = await say({ path: "b.txt", line: 1, body: suggesting() });
  const rival = await say({ line: 6, body: suggesting("six") });
  await expect(apply([range, rival])).rejects.toThrow("Two of the suggestions change line 6");
  await expect(apply([await say({ line: 5, side: "LEFT", body: suggesting("x") })])).rejects.toThrow(
    "suggests no change",
  );
  await expect(apply([rival], { as_of: "2001-01-01T00:00:00Z" })).rejects.toThrow("edited since you looked");

  const { commit } = await apply([grows, range, deletes]);
  expect((await author.pull({ number: 1 })).head_sha).toBe(commit);
  const message = (await author.log("topic", "%an %B", "-1")).join("\n");
  expect(message).toMatch(
    new RegExp(`^acme Apply suggestions from review\n\nCo-authored-by: ${reviewer.caller.name} <`),
  );
  expect(await author.git("show", `${commit}:a.txt`, `${commit}:b.txt`)).toBe(
    TEXT.replace("line 2\n", "line 2\nmore\n").replace("line 4\nline 5\nline 6", "four to six").trim(),
  );
  expect((await read()).threads.map(({ resolved_by }) => resolved_by)).toEqual(["acme", "acme", "acme", null, null]);
  await expect(apply([grows])).rejects.toThrow("applied already");
  await expect(apply([rival])).rejects.toThrow("is outdated");
});

test("a fork's branch takes a suggestion only from somebody who can push to the fork", async () => {
  const { instance } = shared;
  const base = await Project.create(instance, { "a.txt": TEXT }, { isPrivate: false });
  const maintainer = await base.withMember(instance.user("maintainer"));
  const outsider = instance.user("outsider");
  const fork = await base.forkedBy(outsider);
  await fork.change("topic", { "a.txt": withLines({ 5: "five" }) });
  await base.as(outsider).post(PULLS, { title: "Five", head: "outsider:topic", base: "main" });
  const { comment } = await maintainer.post(`${PULLS}/threads`, {
    number: 1,
    path: "a.txt",
    line: 5,
    body: suggesting("5"),
  });
  const request = [`${PULLS}/suggestions/apply`, { number: 1, comments: [comment.id] }];
  await expect(maintainer.post(...request)).rejects.toThrow("403 Only somebody who can push to outsider's fork");
  expect((await (await maintainer.caller.browse()).open(`${base.path}/pull/1`)).text).not.toContain(
    "Commit the suggestion",
  );
  const { commit } = await base.as(outsider).post(...request);
  expect([await fork.tip("refs/heads/topic"), (await base.pull({ number: 1 })).head_sha]).toEqual([commit, commit]);
});

test.each([
  ["CRLF", "a\r\nb\r\nc\r\n", 2, "a\r\nx\r\ny\r\nc\r\n"],
  ["no last line break", "a\r\nb", 2, "a\r\nx\r\ny"],
  ["a byte order mark", "\xEF\xBB\xBFa\nb\n", 1, "\xEF\xBB\xBFx\ny\nb\n"],
  ["Latin-1 elsewhere", "caf\xE9\nb\n", 2, "caf\xE9\nx\ny\n"],
])("a suggestion keeps a file's %s", (_name, text, line, wanted) => {
  const replaced = replaceLines(Buffer.from(text, "latin1"), [{ first: line, last: line, lines: ["x", "y"] }]);
  expect(replaced.toString("latin1")).toBe(wanted);
});

test("a suggestion block gives back whatever lines were put in it, and one that is only quoted is none", () => {
  const lines = fc.array(textOf(["`", "```", "~~~", " ", "suggestion", "é"], 5), { maxLength: 6 });
  holds(
    fc.property(lines, fc.constantFrom("\n", "\r\n"), (given, lineBreak) => {
      expect(findSuggestionBlock(suggesting(...given).replaceAll("\n", lineBreak)).lines).toEqual(given);
    }),
  );
  expect(findSuggestionBlock("````\n```suggestion\nx\n```\n````")).toBeUndefined();
  expect(findSuggestionBlock("> ```suggestion\n> x\n> ```")).toBeUndefined();
});

test("a viewed mark is one person's, and lapses when its file changes", async () => {
  const { author, reviewer } = await proposed();
  const viewed = async (who) => (await who.get(`${PULLS}/diff`, { number: 1 })).viewed;
  const { head_sha: sha } = await author.pull({ number: 1 });
  for (const path of ["a.txt", "b.txt"]) await reviewer.post(`${PULLS}/viewed`, { number: 1, path });
  expect([await viewed(reviewer), await viewed(author)]).toEqual([["a.txt", "b.txt"], []]);
  await author.change("topic", { "b.txt": "other\n" });
  await reviewer.post(`${PULLS}/viewed`, { number: 1, path: "b.txt", sha });
  expect(await viewed(reviewer)).toEqual(["a.txt"]);
});

test("without script: context, white space, generated files, images and one commit at a time", async () => {
  const onBase = {
    "gen/.gitattributes": "\uFEFF*.js linguist-generated\r\nkept.js -linguist-generated\r\n",
    "s.txt": "a b\n",
    "i.png": "\0old",
  };
  const files = {
    ...{ "a.txt": withLines({ 5: "line five" }), "s.txt": "a  b\n", "i.png": "\0new", "yarn.lock": "locked\n" },
    ...{ "gen/x.js": "made\n", "gen/kept.js": "kept\n", ".gitattributes": "a.txt linguist-generated\n" },
  };
  const { author, reviewer, say } = await proposed(files, onBase);
  await say({ line: 38, body: "Far from the change" });
  const visitor = await reviewer.caller.browse();
  const all = (selector) => [...visitor.page.document.querySelectorAll(selector)];
  const card = (path) => all(`[data-path="${path}"]`)[0];
  const follow = (text, within = "body") =>
    visitor.open(all(`${within} a`).find((link) => link.textContent.includes(text)).href);
  const shownLines = () => all('[data-path="a.txt"] tr[data-key^="R"]').length;

  await visitor.open(`${author.path}/pull/1/files`);
  expect(
    all(".diff-file")
      .filter((file) => file.textContent.includes("A program wrote"))
      .map(({ dataset }) => dataset.path),
  ).toEqual(["gen/x.js", "yarn.lock"]);
  expect(all('[data-path="a.txt"] mark').map(({ textContent }) => textContent)).toEqual(["5", "five"]);
  expect([shownLines(), card("a.txt").querySelector('[data-line="38"]').textContent]).toEqual([
    8,
    expect.stringContaining("Far from"),
  ]);
  const images = all(".image-pair img").map((image) => image.getAttribute("src"));
  await follow("Show 29 lines");
  await follow("Show its changes");
  await follow("Ignore white space");
  expect([shownLines(), card("gen/x.js").textContent.includes("made")]).toEqual([37, true]);
  expect(card("s.txt").textContent).toContain("Only white space changed");
  await follow("Show all of its lines", '[data-path="a.txt"]');
  expect([shownLines(), card("a.txt").querySelector(".hunk")]).toEqual([40, null]);
  for (const [index, bytes] of ["\0old", "\0new"].entries())
    expect((await visitor.open(images[index])).html).toBe(bytes);

  const { head_sha: first, base_sha } = await author.pull({ number: 1 });
  await author.change("topic", { "a.txt": `top\n${withLines({ 5: "line five" })}` }, "Add a top");
  await visitor.open(`${author.path}/pull/1/commits/${first}`);
  await visitor.open(card("a.txt").querySelector('a[href*="side=RIGHT"][href*="line=5"]').href);
  await visitor.press("Comment now", { body: "In the first commit" });
  expect(card("a.txt").querySelector('[data-line="5"]').textContent).toContain("In the first commit");
  await follow("Next commit");
  expect([all(".diff-file").length, all('[data-line="6"]').length]).toEqual([1, 1]);
  await expect(author.get(`${PULLS}/diff`, { number: 1, commit: base_sha })).rejects.toThrow("not one of the commits");
});

test("an attachment is as private as its repository, is never served as a page, and can be taken back", async () => {
  const { instance } = shared;
  const repository = await instance.repository();
  const { attachment: image } = await repository.attach("shot (1).PNG", "picture");
  const { attachment: page } = await repository.attach("page.html", "<script>");
  expect(image.markdown).toBe(`![shot (1).PNG](/assets/${image.key}/shot%20%281%29.PNG)`);
  expect((await repository.attach("big", "x".repeat(101))).error.message).toContain("attachment_bytes");

  const [owner, stranger, nobody] = [
    await instance.admin.browse(),
    await instance.user("passer").browse(),
    new Visitor(instance.url),
  ];
  const typeOf = async ({ path }) => (await owner.open(path)).headers.get("content-type");
  expect([await typeOf(image), await typeOf(page)]).toEqual(["image/png", "application/octet-stream"]);
  const refused = await stranger.open(image.path);
  expect([refused.status, refused.html.includes(repository.name)]).toEqual([404, false]);
  expect((await nobody.open(image.path)).path).toStartWith("/sign-in");
  await repository.post("/api/repos/update", { private: false });
  expect((await nobody.open(image.path)).html).toBe("picture");
  await repository.post("/api/repos/attachments/delete", { attachment: image.key });
  expect((await owner.open(image.path)).status).toBe(404);
});
