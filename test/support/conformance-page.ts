import { CONFORMANCE, type Conformance, type Support } from "../../src/workflow/conformance.ts";

const INTRODUCTION = `# Conformance

How each key of GitHub's workflow syntax fares here. \`*\` stands for any name, and \`**\` for everything below. Where a
difference can surprise, \`reviewos validate\` and the Workflows page warn about it.

This page is written from \`src/workflow/conformance.ts\` by \`npm run docs\`. A test holds that table against the key
list of GitHub's own parser, so no key is ignored without a word.
`;

function code(keys: string[]): string {
  return keys.map((key) => `\`${key}\``).join(", ");
}

function rowsWith(wanted: Support): Conformance[] {
  return CONFORMANCE.filter(({ support }) => support === wanted);
}

function table(heading: string, support: Support): string {
  const rows = rowsWith(support).map(({ keys, note }) => `| ${code(keys)} | ${note} |`);
  return [`## ${heading}`, "", "| Keys | What happens here |", "| --- | --- |", ...rows, ""].join("\n");
}

/** The text of docs/conformance.md. */
export function conformancePage(): string {
  const supported = ["## Supported", "", ...rowsWith("supported").map(({ keys }) => `- ${code(keys)}`), ""].join("\n");
  return [INTRODUCTION, table("Differs", "differs"), table("Not supported", "not supported"), supported].join("\n");
}
