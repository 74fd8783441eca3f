// What an author changed between two versions of a pull request, whatever they did to its history.
import { expect, test } from "bun:test";
import { numbered, Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";

const shared = sharedInstance();
const TEXT = numbered(30);
const withLines = (changes) => TEXT.replace(/^line (\d+)$/gm, (line, number) => changes[number] ?? line);
const changedLines = ({ files }) =>
  files.flatMap(({ path, patch }) => patch.match(/^[+-].*/gm).map((line) => `${path} ${line}`));

/** Version 1 changes line 5 and adds a file, and has been reviewed. The base has since changed as given. */
async function reviewed(onBase = { "a.txt": withLines({ 25: "the base's" }), "base.txt": "new\n" }) {
  const { instance } = shared;
  const project = await Project.create(instance, { "a.txt": TEXT });
  const reviewer = await project.withMember(instance.user(instance.uniqueName("reviewer")));
  const pull = await project.propose("topic", { "a.txt": withLines({ 5: "first try" }), "b.txt": "b\n" });
  await reviewer.review(pull, "changes_requested");
  const base = await project.change("main", onBase);
  await project.git("checkout", "--quiet", "--detach", pull.head_sha);
  const forcePush = () => project.git("push", "--quiet", "--force", project.remote, "HEAD:topic");
  const amend = async (files) => {
    await project.commit(files);
    await project.git("reset", "--soft", "HEAD^");
    await project.git("commit", "--quiet", "--amend", "--no-edit");
  };
  const diff = (fields) => reviewer.get("/api/repos/pulls/diff", { number: 1, ...fields });
  return { project, reviewer, base, amend, forcePush, diff };
}

const REBASED = { "a.txt": withLines({ 5: "second try", 25: "the base's" }) };

test.each([
  ["an amend", false, ({ amend }) => amend({ "a.txt": withLines({ 5: "second try" }) })],
  [
    "a rebase",
    true,
    async ({ project, base, amend }) => {
      await project.git("rebase", "--quiet", base);
      await amend(REBASED);
    },
  ],
  [
    "a merge from the base",
    true,
    async ({ project, base }) => {
      await project.git("merge", "--quiet", "--no-edit", base);
      await project.commit(REBASED);
    },
  ],
])("after %s it is the one line that the author changed", async (_name, rebased, rewrite) => {
  const made = await reviewed();
  await rewrite(made);
  await made.forcePush();
  const since = await made.diff({ from: 1 });
  expect([changedLines(since), since.rebased]).toEqual([["a.txt -first try", "a.txt +second try"], rebased]);
  expect(changedLines(await made.diff({}))).toEqual(["a.txt -line 5", "a.txt +second try", "b.txt +b"]);
  expect(changedLines(await made.diff({ to: 1 }))).toEqual(["a.txt -line 5", "a.txt +first try", "b.txt +b"]);
});

test("a rebase alone changes nothing, and undoing the base's work in one is shown", async () => {
  const { project, base, amend, forcePush, diff } = await reviewed();
  await project.git("rebase", "--quiet", base);
  await forcePush();
  await amend({ "base.txt": null });
  await forcePush();
  expect((await diff({ from: 1, to: 2 })).files).toEqual([]);
  expect(changedLines(await diff({ from: 1 }))).toEqual(["base.txt -new"]);
  await expect(diff({ from: 4 })).rejects.toThrow("404 #1 has only 3 versions");
});

test("a conflict that the author resolved is named, with both of its sides", async () => {
  const { project, base, forcePush, diff } = await reviewed({ "a.txt": withLines({ 5: "the base's" }) });
  await project.git("reset", "--quiet", "--hard", base);
  await project.commit({ "a.txt": withLines({ 5: "neither" }), "b.txt": "b\n" });
  await forcePush();
  const since = await diff({ from: 1 });
  expect(since.conflicts).toEqual(["a.txt"]);
  expect(changedLines(since).filter((line) => !/[<=>]{7}/.test(line))).toEqual([
    "a.txt -the base's",
    "a.txt -first try",
    "a.txt +neither",
  ]);
});

test("a reviewer goes from the pull request to what is new, and comments on it, in the pages and the terminal", async () => {
  const { project, reviewer, base, amend, forcePush } = await reviewed();
  await project.git("rebase", "--quiet", base);
  await amend(REBASED);
  await forcePush();

  const visitor = await reviewer.caller.browse();
  const follow = (text) =>
    visitor.open([...visitor.page.document.querySelectorAll("a")].find((link) => link.textContent === text).href);
  await visitor.open(`${project.path}/pull/1/files`);
  const { text, document } = await follow("Changes since your last review");
  expect(["first try", "the base's", "b.txt"].map((part) => text.includes(part))).toEqual([true, false, false]);
  expect(document.querySelector('a[href*="side=LEFT"]')).toBeNull();
  await visitor.open(document.querySelector('a[href*="line=5"]').href);
  await visitor.press("Comment now", { body: "Better" });
  expect([visitor.page.path.includes("from=1"), visitor.page.text.includes("Better")]).toEqual([true, true]);

  const env = {
    REVIEWOS_URL: shared.instance.url,
    REVIEWOS_TOKEN: reviewer.caller.token,
    REVIEWOS_REPOSITORY: project.path.slice(1),
  };
  const printed = async (...words) => (await reviewos(words, { env })).stdout;
  expect(await printed("pr", "versions", "1")).toMatch(/^1 .* you reviewed this\n2 /);
  expect((await printed("pr", "diff", "1", "--since-review")).match(/^[+-].*/gm)).toEqual([
    "--- a/a.txt",
    "+++ b/a.txt",
    "-first try",
    "+second try",
  ]);
  expect(await printed("pr", "reviewers", "1", "--add", reviewer.caller.name)).toContain(
    'Waiting for a review from "reviewer',
  );
  expect(await printed("status")).toMatch(/Reviews asked of you\n.*#1 +Add topic/);
  expect(await printed("repo", "watch", project.path.slice(1), "all")).toContain('"all"');
});
