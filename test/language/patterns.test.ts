import { expect, test } from "bun:test";
import fc from "fast-check";
import { expandMatrix } from "../../src/workflow/matrix.ts";
import { matcher, whyNotPattern } from "../../src/workflow/patterns.ts";
import { holds, textOf } from "../support/properties.ts";

test.each([
  [["feature/*"], "feature/a", true],
  [["feature/*"], "feature/a/b", false],
  [["**.js"], "a/b.js", true],
  [["**/README.md"], "README.md", true],
  [["docs/**/*.md"], "docs/a.md", true],
  [["*.jsx?"], "page.js", true],
  [["v[12].[0-9]+.[0-9]+"], "v1.10.1", true],
  [["v[12].[0-9]+.[0-9]+"], "v3.0.0", false],
  [["a\\*"], "ab", false],
  [["*.md", "!README.md"], "README.md", false],
  [["*.md", "!README.md", "README*"], "README.md", true],
  [["*a".repeat(200)], `${"a".repeat(400)}b`, false],
])("%j against %s is %p", (patterns, text, want) => {
  expect(matcher(patterns)(text)).toBe(want);
});

const AS_REGEXP = {
  a: "a",
  b: "b",
  "/": "/",
  "a?": "a?",
  "b+": "b+",
  "[ab]": "[ab]",
  "*b": "[^/]*b",
  "**a": ".*a",
  "/**/": "/(.*/)?",
  "\\b": "b",
};

test("a pattern matches what the equivalent regular expression does", () => {
  const pieces = fc.array(fc.constantFrom(...Object.keys(AS_REGEXP)), { maxLength: 5 });
  const property = fc.property(pieces, textOf(["a", "b", "/"], 7), (pattern, text) => {
    const expression = new RegExp(`^${pattern.map((piece) => AS_REGEXP[piece]).join("")}$`);
    expect(matcher([pattern.join("")])(text)).toBe(expression.test(text));
  });
  holds(property, 5000);
});

test("any text is either a usable pattern or refused with a reason", () => {
  const property = fc.property(textOf([..."*?+[]-\\!/a"]), fc.string(), (pattern, text) => {
    if (!whyNotPattern(pattern)) expect(matcher([pattern])(text)).toBeBoolean();
  });
  holds(property, 3000);
});

test("a matrix is the product of its axes, less what is excluded", () => {
  const axis = fc.uniqueArray(fc.integer({ min: 0, max: 5 }), { minLength: 2, maxLength: 5 });
  const property = fc.property(axis, axis, (a, b) => {
    const legs = expandMatrix({ a, b, exclude: [{ a: a[0] }] }).map(({ values }) => values);
    expect(legs).toEqual(a.slice(1).flatMap((first) => b.map((second) => ({ a: first, b: second }))));
  });
  holds(property);
});

test("a matrix may make 256 jobs and no more", () => {
  const sixteen = Array.from({ length: 16 }, (_, index) => index);
  expect(expandMatrix({ a: sixteen, b: sixteen })).toHaveLength(256);
  expect(() => expandMatrix({ a: sixteen, b: sixteen, include: [{ a: 99 }] })).toThrow("the limit is 256");
});
