// The small languages in which a step talks to the runner, against the way GitHub's toolkit writes them.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { parsePairs } from "../../runner/steps/command-files.ts";
import { parseCommand } from "../../runner/steps/command-syntax.ts";
import { parseAnsi } from "../../views/run/ansi.ts";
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

test("no escape sequence reaches a page", () => {
  const property = fc.property(
    textOf(["\u001b", "[", "]", "31", ";", "38;5", "m", "K", "8;;", "\u0007", "x"]),
    (line) => {
      for (const { text, classes } of parseAnsi(line)) {
        expect(text).not.toContain("\u001b");
        expect(classes).toMatch(/^(ansi-\w+ ?)*$/);
      }
    },
  );
  holds(property);
});
