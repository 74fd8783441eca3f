import { expect, test } from "bun:test";
import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { markup } from "../../views/template.ts";

test.each([
  ["text", '<b title="&">', "&lt;b title=&quot;&amp;&quot;>"],
  ["a number", 0, "0"],
  ["nothing", undefined, ""],
  ["an element", h("i", null, "<"), "<i>&lt;</i>"],
  ["a list", ["<", false, h("i", null), ["&"]], "&lt;<i></i>&amp;"],
])("markup draws %s as JSX does, each time", (_name, value, html) => {
  const draw = () => renderToString(markup`<p>${value}</p>`);
  expect([draw(), draw()]).toEqual([`<p>${html}</p>`, `<p>${html}</p>`]);
});
