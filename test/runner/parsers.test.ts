// The small languages in which a step talks to the runner, against the way GitHub's toolkit writes them.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { parsePairs } from "../../runner/steps/command-files.ts";
import { parseCommand } from "../../runner/steps/command-syntax.ts";
import { Matchers, parseMatchers } from "../../runner/steps/matchers.ts";
import { createPainter } from "../../views/runs/ansi.ts";
import { holds, textOf } from "../support/properties.ts";

const awkward = textOf(["%", "25", "0A", "\n", "\r", ":", "::", ",", "=", " ", "<<", "é", "]", ";"]);
const percent = (text, characters) => text.replace(characters, (one) => encodeURIComponent(one));

test("a command's data and properties survive their escaping", () => {
  const property = fc.property(awkward, awkward.filter(Boolean), (data, title) => {
    const line = `::error title=${percent(title, /[%\r\n:,]/g)}::${percent(data, /[%\r\n]/g)}`;
    expect(parseCommand(line, () => true)).toEqual({ name: "error", properties: { title }, data });
  });
  holds(property);
});

test("any line is a known command or no command", () => {
  const property = fc.property(textOf(["::", "##[", "]", "error", "other", " ", "a=b", ",", "%"]), (line) => {
    expect(parseCommand(line, (name) => name === "error")?.name).toBeOneOf([undefined, "error"]);
  });
  holds(property);
});

test("any values survive a command file's delimiters", () => {
  const property = fc.property(fc.array(fc.tuple(fc.stringMatching(/^[a-z]\w{0,5}$/), awkward)), (pairs) => {
    const text = pairs.map(([name, value]) => `${name}<<END\n${value}\nEND\n`).join("");
    expect([...parsePairs(text)]).toEqual(pairs);
  });
  holds(property);
});

test("any command file gives pairs, or an error that says where", () => {
  const property = fc.property(textOf(["a", "=", "<<", "END", "\n", "\r\n", " ", "\0"], 20), (text) => {
    try {
      for (const [name, value] of parsePairs(text)) expect([name !== "", text.includes(value)]).toEqual([true, true]);
    } catch (error) {
      expect(error.message).toMatch(/^line \d+, .* is not name=value|^the value of .* never ends/s);
    }
  });
  holds(property, 3000);
});

test("a line of a million unclosed marks is no command", () => {
  expect(parseCommand(`##[]${"##[a".repeat(250_000)}`, () => true)).toBeUndefined();
});

test("a matcher that runs away is given up on, and a very long line is not matched", () => {
  const matchers = new Matchers();
  const warnings = [];
  const add = (owner, regexp) =>
    matchers.add(parseMatchers({ problemMatcher: [{ owner, pattern: [{ regexp, message: 1 }] }] }));
  const reader = matchers.reader((warning) => warnings.push(warning));
  const lines = ["error: short", `error: ${"long".repeat(3000)}`, `${"a".repeat(60)}!`];
  reader.expect(lines);
  add("plain", "^error: (.*)$");
  expect(lines.map((line) => reader.read(line)?.message)).toEqual(["short", undefined, undefined]);

  // The engine backtracks for a fixed count of steps, about a second's worth, once for each pattern. So it takes many
  // different ones to be slow on every machine.
  reader.expect([lines[2]]);
  const pattern = Array.from({ length: 1000 }, (_, index) => ({ regexp: `(?<!b${index})(a+)+$`, message: 1 }));
  matchers.add(parseMatchers({ problemMatcher: [{ owner: "runaway", pattern }] }));
  expect(reader.read(lines[2])).toBeUndefined();
  expect(warnings).toEqual([expect.stringContaining('"runaway" took over the limit of 1.5 seconds')]);
  add("plain", "^error: (.*)$");
  expect(matchers.isEmpty).toBe(true);
});

test("colours change nothing of a line's text", () => {
  const codes = fc.array(fc.nat(110), { maxLength: 6 }).map((numbers) => `\u001b[${numbers.join(";")}m`);
  const property = fc.property(fc.array(fc.tuple(codes, fc.string())), (parts) => {
    const spans = createPainter()(parts.flat().join(""));
    expect(spans.map(({ text }) => text).join("")).toBe(parts.map(([, text]) => text).join(""));
  });
  holds(property);
});

test("no escape sequence reaches a page", () => {
  const property = fc.property(
    textOf(["\u001b", "[", "]", "31", ";", "38;5", "m", "K", "8;;", "\u0007", "x"]),
    (line) => {
      for (const { text, classes } of createPainter()(line)) {
        expect(text).not.toContain("\u001b");
        expect(classes).toMatch(/^(ansi-[\w-]+ ?)*$/);
      }
    },
  );
  holds(property);
});
