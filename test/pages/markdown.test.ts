import { expect, test } from "bun:test";
import fc from "fast-check";
import { fromParse5 } from "hast-util-from-parse5";
import { parse } from "parse5";
import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { MarkdownAllowance } from "../../views/markdown/allowance.ts";
import { Markdown } from "../../views/markdown/markdown.tsx";
import { ViewerContext } from "../../views/viewer.ts";
import { holds, textOf } from "../support/properties.ts";

const OWN = { origin: "http://forge.test", inFiles: true, hosts: ["badges.test"] };
const OUTSIDE = 'rel="nofollow noreferrer"';

function draw(text, props = {}, markdown = new MarkdownAllowance(OWN)) {
  const view = h(Markdown, { text, kind: "comment", repositoryPath: "/acme/shop", ...props });
  return renderToString(h(ViewerContext.Provider, { value: { markdown } }, view));
}

const FILE = {
  kind: "file",
  repositoryPath: undefined,
  resolveLink: (address) => `/blob/${address}`,
  resolveImage: (address) => `/raw/${address}`,
};

test.each([
  ["a line break", "one\ntwo", "one<br>\ntwo"],
  ["details", "<details open><summary>More</summary>\n\n*x*\n\n</details>", "<summary>More</summary>\n<p><em>x</em>"],
  ["a template's comment", "before <!-- tell us why --> after", "<p>before  after</p>"],
  ["a script, as text", "<script>alert(1)</script>", "&#x3C;script>alert(1)"],
  ["a tag that is not allowed", "<center><font color=red>x</font></center>", '"markdown">x<'],
  ["an aligned column", "a|b\n-|-:\n1|2", '<td align="right">2</td>'],
  ["a task", "- [x] done", '<li><input checked disabled type="checkbox" aria-label="Done"> done'],
  ["an escaped task", "- \\[x] done", "<li>[x] done"],
  ["an alert", "> [!Tip]\n> Try", '<div class="alert alert-tip"><p class="alert-title">tip</p>\n<p>\nTry'],
  ["a marker with words after it", "> [!TIP] Try", "<blockquote>\n<p>[!TIP] Try"],
  ["emoji, but no smileys", ":tada: :) :nothing:", "🎉 :) :nothing:"],
  ["emoji in HTML, but not in code", "<td>:tada: <code>:tada:</code></td>", "🎉 <code>:tada:</code>"],
  ["no emoji in an address", "https://example.com/a:x:b", ">https://example.com/a:x:b<"],
  ["tildes", "~a~ ~~b ~5~~ ~~~c~~~", "<del>a</del> <del>b ~5</del> ~~~c~~~"],
  ["coloured code", "```ts title\nconst a = '<b>'\n```", '<span class="hljs-keyword">const</span>'],
  ["code in an unknown language", "```nope\n<b>#1\n```", "&lt;b&gt;#1"],
  ["an address with a port", "(see http://ci:3000/a_(b)).", `(see <a href="http://ci:3000/a_(b)" ${OUTSIDE}>`],
  ["an address that is struck out", "~~http://a.test~~", "http://a.test</a></del>"],
  ["www", "www.a.test/x?, but not main.py", `"http://www.a.test/x" ${OUTSIDE}>www.a.test/x</a>?, but not main.py`],
  ["an issue", "#1, `#2` [#3](/x)", '<a href="/acme/shop/issues/1">#1</a>, <code>#2</code>'],
  ["an issue elsewhere", "acme/docs#4", '<a href="/acme/docs/issues/4">acme/docs#4</a>'],
  ["a reference in an attribute", '<b title="> #1 @me">x</b>', '<b title="> #1 @me">x</b>'],
  ["an id", '<p id="main">x</p>', '<p id="user-content-main">'],
  ["an outside image, as a link", "![cat](https://a.test/c)", `<a href="https://a.test/c" ${OUTSIDE}>cat</a>`],
  ["a scheme in capitals", '<img src="HTTP://a.test/c">', '<a href="http://a.test/c"'],
  ["a footnote that is used twice", "a[^n] b[^n]\n\n[^n]: x", ':1">[1]</a>'],
  ["an outside image in a link, as words", "[![cat](//a.test/c)](/x)", "<span>cat</span></a>"],
  ["an image from an allowed host", "![](https://badges.test/b)", '<img src="https://badges.test/b" alt="" referrer'],
  ["an image on this server", "![](http://forge.test/b.svg)", '<img src="http://forge.test/b.svg"'],
])("a comment shows %s", (_name, text, html) => {
  expect(draw(text)).toContain(html);
});

test.each([
  ["no line break", "one\ntwo", "one\ntwo"],
  ["an anchor", "# What's `new`?", '<a id="user-content-whats-new" class="anchor" href="#user-content-whats-new"'],
  ["a second heading of one name", "# A\n# A", 'id="user-content-a-1"'],
  ["a link to a heading", "[a](#use)", '<a href="#user-content-use">'],
  ["a link in another case", '[a](#Use) <a name="USE"></a>', '"#user-content-use">a</a> <a name="user-content-use">'],
  ["a link to another file's heading", "[a](b.md#use)", 'href="/blob/b.md#user-content-use"'],
  ["a link to a line", "[a](b.c#L3)", 'href="/blob/b.c#L3"'],
  ["an image in HTML", '<img src="a.png" width=20 style="x" onload="x">', '<img src="/raw/a.png" width="20" alt=""'],
  ["an outside image", "![](https://a.test/c)", '<img src="https://a.test/c" alt="" referrerpolicy="no-referrer">'],
  ["a picture's choices", '<picture><source srcset="d.png 2x, e.png">', 'srcset="/raw/d.png 2x, /raw/e.png"'],
  ["front matter", "---\ntitle: Shop\n---\nText", '<span class="hljs-attr">title:</span>'],
  ["a rule at the start", "---\nText\n\n---", "<hr>\n<p>Text</p>"],
])("a file shows %s, however it was saved", (_name, text, html) => {
  expect(draw(text, FILE)).toContain(html);
  expect(draw(`\uFEFF${text.replaceAll("\n", "\r\n")}`, FILE)).toBe(draw(text, FILE));
});

test("each comment's footnotes are its own, and link both ways", () => {
  const drawn = ["one[^a]\n\n[^a]: x", "two[^a]\n\n[^a]: y"].map((text) => draw(text)).join("");
  const ids = [...drawn.matchAll(/ id="([^"]+)"/g)].map(([, id]) => id);
  expect(new Set(ids).size).toBe(4);
  expect([...drawn.matchAll(/href="#([^"]+)"/g)].map(([, id]) => id).sort()).toEqual(ids.sort());
});

test.each([
  ["deep nesting", "<div>".repeat(201)],
  ["many elements", "<br>".repeat(100_001)],
  ["a tag that is left open across paragraphs", `<div><p><a href="/${"x".repeat(50_000)}">${"<p>a".repeat(200)}`],
])("text with %s is shown as typed", (_name, text) => {
  expect(draw(text)).toContain('<pre class="as-typed">');
});

test("a page whose time is spent shows the rest as typed", () => {
  const allowance = Object.assign(new MarkdownAllowance(OWN), { milliseconds: 0 });
  expect(draw("*<b>*", {}, allowance)).toContain('"as-typed">*&lt;b>*</pre>');
});

const PIECES = [
  ...[
    "<",
    ">",
    '"',
    "'",
    " ",
    "\n",
    "\n\n",
    "`",
    "```js\n",
    "> ",
    "- ",
    "# ",
    "[",
    "](",
    ")",
    "![",
    "#1",
    "@a",
    "\\",
    ",",
  ],
  ...[
    "<a href=",
    "<img src=",
    '<source srcset="',
    " onerror=x ",
    " style=x ",
    " id=end ",
    " name=end ",
    " class=card ",
  ],
  ...[
    "javascript:x",
    "java&#x09;script:x",
    "data:text/html,x",
    "//out.test/",
    "https:out.test",
    "/\\out.test",
    "&quot;",
  ],
  ...[
    "<script>",
    "<svg>",
    "<math>",
    "<noscript>",
    "<template>",
    "<form>",
    "<textarea>",
    "<select>",
    "<!--",
    "-->",
    "<base>",
  ],
  ...[
    "</div>",
    "</li>",
    "</td>",
    "</table>",
    "<table>",
    "<td>",
    "<li>",
    "<p>",
    "<b>",
    "<pre>",
    '<code class="language-c">',
  ],
];
const NEVER = /^(script|svg|math|noscript|template|form|textarea|select|base|style|iframe|meta|link)$/;

function elementsOf(node) {
  return (node.children ?? []).flatMap((child) => (child.type === "element" ? [child, ...elementsOf(child)] : []));
}

test("no comment runs script, loads from elsewhere, takes an id or leaves its box", () => {
  const isSafe = fc.property(textOf(PIECES, 25), (text) => {
    const page = `<!doctype html><table><tr><td><ul><li>${draw(text)}<i id="end"></i></li></ul></td></tr></table>`;
    const item = elementsOf(fromParse5(parse(page))).find(({ tagName }) => tagName === "li");
    const [box, end] = item.children;
    expect([item.children.length, end.properties.id]).toEqual([2, "end"]);
    for (const { tagName, properties } of elementsOf(box)) {
      const { href, src, srcSet, id, name, className = [] } = properties;
      expect(tagName).not.toMatch(NEVER);
      expect(Object.keys(properties).filter((key) => /^on|^style$/.test(key))).toEqual([]);
      expect([id, name, ...className].filter((word) => word === "end" || word === "card")).toEqual([]);
      expect(URL.parse(href ?? "", OWN.origin)?.protocol ?? "").not.toMatch(/script|data/);
      for (const address of [src ?? "", ...(srcSet ?? "").split(/(?:^|\s),|,\s/)]) {
        expect(new URL(address, OWN.origin).origin).toBe(OWN.origin);
      }
    }
  });
  holds(isSafe, 1500);
});
