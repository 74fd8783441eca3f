// Whole workflows with their expected results, pushed to and run by the real server and runner.

import { describe, expect, test } from "bun:test";
import { parseWorkflow } from "../src/workflow/parse.ts";
import { testCases } from "./support/case-tests.ts";
import { readCases } from "./support/cases.ts";

describe("on the host", () => testCases("host", ["actions", "extensions", "hooks"]));

test.each(readCases("invalid"))("invalid %s", (_name, { files, expect: { invalid } }) => {
  const { errors } = parseWorkflow(Object.values(files)[0]);
  const onTheLine = errors.filter(({ line, fix }) => invalid.lines.includes(line) && fix);
  const words = onTheLine.map(({ message, fix }) => `${message} ${fix}`);
  expect(
    words.filter((text) => invalid.mentions.every((word) => text.includes(word))),
    JSON.stringify(errors),
  ).not.toBeEmpty();
});
