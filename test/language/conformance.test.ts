import { expect, test } from "bun:test";
import schema from "../../node_modules/@actions/workflow-parser/dist/workflow-v1.0.min.json";
import { CONFORMANCE } from "../../src/workflow/conformance.ts";
import { parseWorkflow } from "../../src/workflow/parse.ts";
import { job, workflow } from "../support/scene.ts";

/** The dotted path of every key that GitHub's parser knows, below one of its definitions. */
function* keysUnder(name, path, above = []) {
  const { mapping, sequence, "one-of": choices = [] } = schema.definitions[name] ?? {};
  if (above.includes(name)) return;
  const descend = (type, ...parts) => keysUnder(type, [...path, ...parts], [...above, name]);
  for (const choice of choices) yield* descend(choice);
  if (sequence) yield* descend(sequence["item-type"], "*");
  if (mapping?.["loose-value-type"]) yield* descend(mapping["loose-value-type"], "*");
  for (const [key, property] of Object.entries(mapping?.properties ?? {})) {
    yield [...path, key].join(".");
    yield* descend(property.type ?? property, key);
  }
}

// The steps inside `parallel` are steps like any other.
const GITHUB_KEYS = new Set(keysUnder("workflow-root-strict", []).map((key) => key.replace("parallel.*.", "")));
const LISTED = CONFORMANCE.flatMap(({ keys }) => keys);

function covers(listed, key) {
  const stem = listed.replace(/\.\*\*$/, "");
  return key === stem || (stem !== listed && key.startsWith(`${stem}.`));
}

test("each of GitHub's keys is in the table exactly once", () => {
  expect(GITHUB_KEYS.size).toBeGreaterThan(200);
  expect([...GITHUB_KEYS].filter((key) => LISTED.filter((listed) => covers(listed, key)).length !== 1)).toEqual([]);
});

test("the table has no key that GitHub lacks", () => {
  expect(LISTED.filter((listed) => ![...GITHUB_KEYS].some((key) => covers(listed, key)))).toEqual([]);
});

test("whatever is not plainly supported says what happens", () => {
  expect(CONFORMANCE.filter(({ support, note }) => (support === "supported") === Boolean(note))).toEqual([]);
});

test("a key that is not supported is warned about on its line, in the table's words", () => {
  const { warnings } = parseWorkflow(workflow({ build: job({ snapshot: "image" }) }, { on: ["push", "gollum"] }));
  expect(warnings.map(({ message, fix }) => [message, fix])).toEqual([
    ['"gollum" is not supported', expect.stringContaining("never sent")],
    ['"snapshot" is not supported', expect.stringContaining("no image is made")],
  ]);
  expect(warnings[1].excerpt).toContain("snapshot");
});
