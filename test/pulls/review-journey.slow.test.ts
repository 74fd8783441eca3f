// Two people take a change from a request for review, through a rebase and a suggestion, to an automatic merge.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { launchChromium, openTab } from "../support/chromium.ts";
import { numbered, Project } from "../support/project.ts";
import { sharedInstance } from "../support/scene.ts";
import { reviewos } from "../support/served.ts";
import { lacks } from "../support/shell.ts";

const shared = sharedInstance();
const withLines = (changes) => numbered(80).replace(/^line (\d+)$/gm, (line, number) => changes[number] ?? line);
const FIRST_TRY = { 5: "five", 6: "six", 30: "first try" };

async function proposed() {
  const { instance } = shared;
  const author = await Project.create(instance, { "a.txt": numbered(80) });
  const reviewer = await author.withMember(instance.user(instance.uniqueName("reviewer")));
  await author.protect({ required_approvals: 1 });
  await author.propose("topic", { "a.txt": withLines(FIRST_TRY), "b.txt": "b\n", "c.txt": "c\n" });
  const rebase = async () => {
    await author.post("/api/repos/branch-protection", { branch: "main", required_approvals: 0 });
    await author.change("main", { "base.txt": "the base's\n" });
    await author.protect({ required_approvals: 1 });
    await author.commit({ "a.txt": withLines({ ...FIRST_TRY, 30: "second try" }), "b.txt": "b\n", "c.txt": "c\n" });
    await author.git("push", "--quiet", "--force", author.remote, "HEAD:topic");
  };
  const landed = async () => (await author.get("/api/repos/contents", { path: "a.txt" })).text;
  return { author, reviewer, rebase, landed };
}

const LANDED = withLines({ 30: "second try" }).replace("line 5\nline 6", "five and six");

test("from the command line", async () => {
  const { author, reviewer, rebase, landed } = await proposed();
  const as =
    ({ caller, path }) =>
    async (...words) => {
      const env = {
        REVIEWOS_URL: shared.instance.url,
        REVIEWOS_TOKEN: caller.token,
        REVIEWOS_REPOSITORY: path.slice(1),
      };
      const { status, stdout, stderr } = await reviewos(["pr", ...words], { env });
      expect(status, stderr).toBe(0);
      return stdout;
    };
  const [writes, reviews] = [as(author), as(reviewer)];
  await writes("reviewers", "1", "--add", reviewer.caller.name);
  const onLines = ["--path", "a.txt", "--line", "5-6", "--suggest", "five and six"];
  await reviews("comment", "1", ...onLines, "--pending", "--attach", join(author.tree, "b.txt"));
  await reviews("viewed", "1", "--path", "b.txt", "c.txt");
  expect(await reviews("review", "1", "--request-changes")).toContain("with 1 comment");
  await rebase();
  expect(await writes("threads", "1")).toMatch(
    /^Thread \d+ {2}a\.txt:5-6\n {2}\| five\n {2}\| six\n.*\(suggestion \d+\):.*\[b\.txt\]\(\/assets\//s,
  );
  await writes("apply", "1", "--all");
  expect(await writes("merge", "1", "--auto", "--squash")).toContain("Auto-merge is on");
  expect((await reviews("diff", "1", "--since-review", "--unviewed")).match(/^[+-]\w.*/gm)).toEqual([
    "-five",
    "-six",
    "+five and six",
    "-first try",
    "+second try",
  ]);
  await reviews("review", "1", "--approve");
  await shared.instance.quiet();
  expect(await landed()).toBe(LANDED);
});

describe.skipIf(lacks("chromium"))("in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  const press = (tab, name) => tab.getByRole("button", { name, exact: true }).click();
  const plusOn = (tab, line) => tab.locator(`[data-path="a.txt"] [data-key="R${line}"] .add-comment`);

  test("with keys, a dragged range, a preview and a pasted image", async () => {
    const { author, reviewer, rebase, landed } = await proposed();
    const [writing, reviewing] = [await openTab(browser, author.caller), await openTab(browser, reviewer.caller)];
    await writing.goto(`${author.path}/pull/1`);
    await writing.locator('details:has(form[data-key="ask"]) > summary').click();
    await writing.locator('form[data-key="ask"] [name=add]').fill(reviewer.caller.name);
    await writing.keyboard.press("Enter");
    await writing.getByText("Reviewers updated").waitFor();

    await reviewing.goto("/");
    await reviewing.getByRole("link", { name: "Add topic" }).click();
    await reviewing.goto(`${author.path}/pull/1/files`);
    await reviewing.evaluate(() => Object.assign(window, { isSamePage: true }));
    for (const key of ["j", "j", "v", "v"]) await reviewing.keyboard.press(key);
    await reviewing.getByText("2 viewed").waitFor();
    expect(await reviewing.locator(".diff-file > details").evaluateAll((all) => all.map(({ open }) => open))).toEqual([
      true,
      false,
      false,
    ]);

    await plusOn(reviewing, 5).hover();
    await reviewing.mouse.down();
    await plusOn(reviewing, 6).hover();
    await reviewing.mouse.up();
    const comment = reviewing.getByLabel("Comment on lines 5 to 6");
    await comment.fill("**Shorter**");
    await reviewing.getByRole("link", { name: "↓ 20 more" }).click();
    await plusOn(reviewing, 53).waitFor({ state: "attached" });
    await press(reviewing, "Suggest a change");
    expect(await comment.inputValue()).toBe("**Shorter**\n```suggestion\nfive\nsix\n```\n");
    await comment.fill("**Shorter**\n```suggestion\nfive and six\n```\n");
    await comment.evaluate(async (area) => {
      const canvas = new OffscreenCanvas(7, 7);
      canvas.getContext("2d");
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([await canvas.convertToBlob()], "shot.png"));
      area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    });
    await reviewing.waitForFunction(() => document.querySelector("#new-thread textarea").value.includes("![shot.png]"));
    await press(reviewing, "Preview");
    await reviewing.waitForFunction(
      () => document.querySelector(".markdown-preview:has(strong) img")?.naturalWidth === 7,
    );
    expect(await reviewing.evaluate(() => window.isSamePage)).toBe(true);
    await press(reviewing, "Start a review");
    await reviewing.getByText("Finish your review (1)").click();
    await press(reviewing, "Request changes");
    await reviewing.getByText("Review submitted").waitFor();

    await rebase();
    await writing.goto(`${author.path}/pull/1/files`);
    await writing.keyboard.press("n");
    await writing.keyboard.press("r");
    await writing.keyboard.type("Good idea");
    await writing.keyboard.press("Control+Enter");
    await writing.getByText("Comment created").waitFor();
    await writing.getByLabel("Commit it with others").check();
    await press(writing, "Commit the ticked suggestions");
    await writing.getByText("Suggestions applied").waitFor();
    await writing.goto(`${author.path}/pull/1`);
    await press(writing, "Merge when ready");
    await writing.getByText("Auto-merge is on.").first().waitFor();

    await reviewing.goto(`${author.path}/pull/1/files`);
    await reviewing.getByRole("link", { name: "Changes since your last review" }).click();
    await reviewing.getByText("1 file changed").waitFor();
    await reviewing.locator(".review-menu > summary").click();
    await press(reviewing, "Approve");
    await writing.locator('[data-status="merged"]').first().waitFor();
    expect(await landed()).toBe(LANDED);
  });

  test("on a phone, a tap on a line's number comments on it", async () => {
    const { author, reviewer } = await proposed();
    const tab = await openTab(browser, reviewer.caller, {
      viewport: { width: 390, height: 780 },
      isMobile: true,
      hasTouch: true,
    });
    await tab.goto(`${author.path}/pull/1/files`);
    const number = tab.locator('[data-key="R6"] .number').last();
    await number.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await number.boundingBox();
    await tab.touchscreen.tap(x + width / 2, y + height / 2);
    await tab.getByLabel("Comment on line 6").and(tab.locator("textarea")).fill("From a phone");
    await tab.getByLabel("From line").fill("4");
    await tab.getByRole("button", { name: "Comment now" }).tap();
    await tab.getByText("On lines 4 to 6").waitFor();
    expect(await tab.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});
