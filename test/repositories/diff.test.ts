import { afterAll, beforeAll, expect, test } from "bun:test";
import { chmod } from "node:fs/promises";
import { join } from "node:path";
import fc from "fast-check";
import { Window } from "happy-dom";
import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { loadDiffPage } from "../../src/git/diff-page.ts";
import { formatHunks } from "../../src/git/hunks.ts";
import { withContext } from "../../src/git/reveal-lines.ts";
import { Diff } from "../../views/diff/diff.tsx";
import { createPainter } from "../../views/diff/syntax.ts";
import { createWordMarker } from "../../views/diff/words.ts";
import { ViewerContext } from "../../views/viewer.ts";
import { holds, textOf } from "../support/properties.ts";
import { Repository } from "../support/repository.ts";
import { scratchFolder, sh } from "../support/shell.ts";

let folder;
let repository;
beforeAll(async () => {
  folder = await scratchFolder();
  await sh(["git", "init", "--quiet", folder.path]);
  repository = new Repository({}, "author", "example", folder.path);
});
afterAll(() => folder[Symbol.asyncDispose]());

const numbered = (length, word = "line") => Array.from({ length }, (_, index) => `${word} ${index + 1}\n`).join("");

async function diffOf(before, after, wanted) {
  const base = await repository.commit(before);
  const head = await repository.commit(after);
  return loadDiffPage(folder.path, base, head, wanted);
}

function show(diff, hooks, address = "/") {
  const html = renderToString(h(ViewerContext.Provider, { value: { address, now: 0 } }, h(Diff, { diff, hooks })));
  return new new Window().DOMParser().parseFromString(html, "text/html");
}

test("tells renames, binary files, removals and oversized changes apart, whatever their names", async () => {
  const odd = ':odd\t"name"\n-é*.txt';
  const { shown } = await diffOf(
    { "old.txt": numbered(20), "gone.txt": "bye\n", "image.png": "\0one" },
    {
      "old.txt": null,
      [odd]: numbered(21),
      "gone.txt": null,
      "image.png": "\0two",
      "long.txt": numbered(10_001, "row"),
      "wide.txt": "x".repeat(600_000),
    },
  );
  expect(shown.map((file) => [file.status, file.oldPath, file.path, file.additions, file.omitted])).toEqual([
    ["renamed", "old.txt", odd, 1, null],
    ["removed", "gone.txt", "gone.txt", 0, null],
    ["modified", "image.png", "image.png", 0, "binary"],
    ["added", "long.txt", "long.txt", 10_001, "large"],
    ["added", "wide.txt", "wide.txt", 1, "large"],
  ]);
  expect(shown[0].hunks[0].lines.at(-1)).toEqual({ kind: "added", text: "line 21", oldLine: null, newLine: 21 });
});

test("lists no folder, even one that is renamed or takes a file's place", async () => {
  const { files } = await diffOf(
    { "from/inner/kept.txt": "kept\n", place: "a file\n" },
    { "from/inner/kept.txt": null, "to/inner/kept.txt": "kept\n", place: null, "place/within.txt": "1\n2\n" },
  );
  expect(files.map(({ status, path, additions }) => [status, path, additions])).toEqual([
    ["removed", "place", 0],
    ["added", "place/within.txt", 2],
    ["renamed", "to/inner/kept.txt", 0],
  ]);
});

test("shows a change of mode and a submodule, which have no lines", async () => {
  const base = await repository.commit({ "run.sh": "true\n" });
  await chmod(join(folder.path, "run.sh"), 0o755);
  await repository.git("add", "run.sh");
  await repository.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor`);
  const tree = await repository.git("write-tree");
  const text = show(await loadDiffPage(folder.path, base, tree)).body.textContent;
  expect(text).toContain("mode 100644 → 100755");
  expect(text).toContain("Submodule: none → 1111111111");
  await repository.git("reset", "--hard", "--quiet");
});

test("every line of any patch carries its number in the old and new text, and prints as git printed it", async () => {
  const line = fc.constantFrom("", "a", "b", "+a", "-b", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ No", "c\r", " é");
  const text = fc.array(line, { maxLength: 30, size: "max" }).map((lines) => lines.join("\n"));
  const pairs = fc.sample(fc.tuple(fc.option(text), text), { seed: 7, numRuns: 40 });
  const version = (side) => Object.fromEntries(pairs.map((pair, index) => [`any/${index}`, pair[side]]));
  const { shown } = await diffOf(version(0), version(1));
  expect(shown.length).toBeGreaterThan(30);

  for (const { path, hunks } of shown) {
    const [before, after] = pairs[path.slice(4)].map((whole) => whole?.split("\n"));
    for (const { text, oldLine, newLine } of hunks.flatMap(({ lines }) => lines)) {
      if (oldLine) expect(before[oldLine - 1]).toBe(text);
      if (newLine) expect(after[newLine - 1]).toBe(text);
    }
    const printed = await repository.git("diff", "HEAD~", "HEAD", "--", path);
    expect(formatHunks(hunks).trim()).toBe(/^@@.*/ms.exec(printed)?.[0] ?? "");
  }
});

test("a diff of 1,000 files lists them all, loads one page, and links each file to its page", async () => {
  const files = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`many/${1000 + index}`, `${index}\n`]));
  const diff = await diffOf({}, files, { path: "many/1120" });
  expect([diff.files.length, diff.pages.length, diff.page, diff.shown.length]).toEqual([1000, 20, 3, 50]);
  const links = show(diff).querySelectorAll(".file-tree a");
  expect(links[999].getAttribute("href")).toStartWith("/?page=20#diff-");
  expect((await loadDiffPage(folder.path, "HEAD~", "HEAD", { page: 99 })).page).toBe(20);
});

test.each(["/", "/?diff=split"])("%s draws a remark once, under its line, on either side", async (address) => {
  const diff = await diffOf({ "a.js": "keep\nold\n" }, { "a.js": "keep\n<b>new</b>\n" });
  const underLine = ({ side, line }) => line === 2 && `about ${side}`;
  const document = show(diff, { underLine, commentAddress: ({ side, line }) => `/c/${side}/${line}` }, address);
  const rows = [...document.querySelectorAll(".source tr")].map((row) => row.textContent);
  const expected = address === "/" ? ["2+old", "about LEFT", "2+<b>new</b>"] : ["2+old2+<b>new</b>", "about LEFT"];
  expect(rows.slice(1)).toEqual([...expected, "about RIGHT"]);
  expect(document.querySelector(".removed .add-comment").getAttribute("href")).toBe("/c/LEFT/2");
});

test("a long file is coloured in pieces as it would be whole", () => {
  const comment = ["/*", ...Array(500).fill("const inside = 1;\n"), "*/"].join("\n");
  const lines = `${"let before = 'a';\n".repeat(300)}${comment}\nlet after = 2;`.split("\n");
  const painted = createPainter()("long.js", lines);
  expect(painted).toHaveLength(lines.length);
  expect(painted.slice(0, 300).every((line) => line.includes("hljs-string"))).toBe(true);
  expect(painted.slice(300, -1).every((line) => line.startsWith('<span class="hljs-comment">'))).toBe(true);
  expect(painted.at(-1)).toContain("hljs-keyword");
});

test("a comment that spans lines is coloured on each of them", () => {
  expect(createPainter()("a.ts", ["/* one", "<two> */"])).toEqual([
    '<span class="hljs-comment">/* one</span>',
    '<span class="hljs-comment">&lt;two&gt; */</span>',
  ]);
  expect(createPainter()("constructor", ["<plain>"])).toEqual(["&lt;plain&gt;"]);
});

test("any unchanged lines that are revealed have the numbers and the text that both versions give them", async () => {
  const before = numbered(60);
  const after = `top\n${before}`.replace("line 20\nline 21\n", "").replace("line 45\n", "one\ntwo\n");
  const [{ hunks }] = (await diffOf({ "wide.txt": before }, { "wide.txt": after })).shown;
  const [oldTexts, texts] = [before, after].map((text) => text.trimEnd().split("\n"));
  holds(
    fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 60 }), { maxLength: 60, size: "max" }), (wanted) => {
      const lines = withContext(hunks, texts, new Set(wanted)).flatMap((hunk) => hunk.lines);
      const numbers = lines.flatMap(({ newLine }) => newLine ?? []);
      expect(numbers).toEqual([...new Set([...numbers, ...wanted])].sort((a, b) => a - b));
      expect(
        lines.filter(
          ({ text, oldLine, newLine }) =>
            (oldLine && oldTexts[oldLine - 1] !== text) || (newLine && texts[newLine - 1] !== text),
        ),
      ).toEqual([]);
    }),
    100,
  );
});

test("marking changed words adds only marks, and leaves unmarked what the two lines share", () => {
  const line = textOf(["a", "if", " ", '"', "<", "&", "😀", "é", "//", "(", "1"]);
  holds(
    fc.property(line, line, (before, after) => {
      const coloured = [before, after].map((text) => ({ text, html: createPainter()("a.js", [text])[0] }));
      const marked = createWordMarker()(...coloured);
      expect(marked.map((html) => html.replace(/<\/?mark>/g, ""))).toEqual(coloured.map(({ html }) => html));
      if (!marked.join("").includes("<mark>")) return;
      const [one, other] = marked.map((html) => html.replace(/<mark>[^<]*<\/mark>|<\/?span[^>]*>/g, ""));
      expect(one).toBe(other);
    }),
  );
});
