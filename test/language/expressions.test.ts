import { expect, test } from "bun:test";
import fc from "fast-check";
import { evaluate, evaluateCondition } from "../../src/workflow/expressions/evaluate.ts";
import { ExpressionError } from "../../src/workflow/expressions/syntax.ts";
import { resolve } from "../../src/workflow/expressions/template.ts";
import { holds, textOf } from "../support/properties.ts";

const contexts = {
  github: { ref: "refs/heads/main", event: { labels: [{ name: "bug" }, { name: "ui" }], constructor: "kept" } },
  env: { FOO: "upper", foo: "lower", EMPTY: "" },
};

test.each([
  ["GitHub.REF", "refs/heads/main"],
  ["env.foo", "lower"],
  ["env.FOO", "upper"],
  ["github.event.labels.*.name", ["bug", "ui"]],
  ["github.event.constructor", "kept"],
  ["github.toString", null],
  ["env.EMPTY || 'fallback'", "fallback"],
  ["'1' == 1", true],
  ["case(false, fromJSON('broken'), true, 'second', 'default')", "second"],
  ["case(false, 1, 'default')", "default"],
  ["format('{{{0}}}', 'it''s')", "{it's}"],
  ["join(github.event.labels.*.name, '+')", "bug+ui"],
])("%s", (source, want) => {
  expect(evaluate(source, { contexts })).toEqual(want);
});

test.each([
  ["secrets.TOKEN", 'no context named "secrets"'],
  ["constructor()", 'no function named "constructor"'],
  ["success()", 'no function named "success"'],
  ["fromJSON('')", "empty input"],
  ["fromJSON('{')", "not JSON"],
])("%s is refused", (source, message) => {
  expect(() => evaluate(source, { contexts })).toThrow(message);
});

const nested = (depth, wrap, core) => Array.from({ length: depth }).reduce(wrap, core);

test.each([
  ["format", nested(12, (inner) => `format('${"{0}".repeat(10)}', ${inner})`, "'x'")],
  ["toJSON", nested(30, (inner) => `toJSON(${inner})`, "'\"'")],
  ["join", nested(12, (inner) => `join(fromJSON('[1,2,3,4,5,6,7,8,9,0]'), ${inner})`, "'x'")],
])("nested calls of %s stop at the limit", (_name, source) => {
  expect(() => evaluate(source, { contexts })).toThrow("limit of 10 MiB");
});

test("many small expressions share one field's limit", () => {
  const scope = { contexts: { env: { BIG: "x".repeat(1024 * 1024) } } };
  expect(resolve("${{ env.BIG }}".repeat(9), scope)).toHaveLength(9 * 1024 * 1024);
  expect(() => resolve("${{ env.BIG }}".repeat(11), scope)).toThrow("limit of 10 MiB");
});

test.each([
  [undefined, false],
  ["true", false],
  ["always()", true],
  ["failure() && github.ref", true],
  ["${{ !cancelled() }}", true],
  ["success() || cancelled()", false],
  ["${{ always() && false }} and text", true],
])("after a failure, the condition %p is %p", (condition, want) => {
  const status = { success: false, failure: true, cancelled: false };
  expect(evaluateCondition(condition, { contexts, status })).toBe(want);
});

test("any JSON survives toJSON and fromJSON", () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    const result = evaluate("fromJSON(toJSON(inputs.value))", { contexts: { inputs: { value } } });
    expect(JSON.stringify(result)).toBe(JSON.stringify(value));
  });
  holds(property);
});

test("any text in quotes is itself, braces included", () => {
  const property = fc.property(textOf(["'", "}}", "${{", "a", " ", "\n", '"']), (text) => {
    expect(resolve(`<\${{ '${text.replaceAll("'", "''")}' }}>`, { contexts })).toBe(`<${text}>`);
  });
  holds(property);
});

test("any template gives a value or an error that explains itself", () => {
  const pieces = ["${{", "}}", "env", ".", "*", "[", "]", "(", ")", "'", ",", "!", "&&", "==", "1", "format", "case"];
  const property = fc.property(textOf(pieces), (text) => {
    try {
      expect(resolve(`\${{ ${text} }}`, { contexts })).toBeDefined();
    } catch (error) {
      expect(error).toBeInstanceOf(ExpressionError);
    }
  });
  holds(property, 3000);
});
