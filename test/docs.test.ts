import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildkitePage } from "./support/buildkite-page.ts";
import { conformancePage } from "./support/conformance-page.ts";
import { githubApiPage } from "./support/github-api-page.ts";
import { sdkTypes } from "./support/sdk-types.ts";
import { PROJECT } from "./support/shell.ts";
import { terraformPage } from "./support/terraform-page.ts";

const read = (path) => readFileSync(join(PROJECT, path), "utf8");

// `npm run docs` writes these again.
test.each([
  ["docs/conformance.md", conformancePage],
  ["docs/from-buildkite.md", buildkitePage],
  ["docs/github-api.md", githubApiPage],
  ["docs/terraform-resources.md", terraformPage],
  ["src/sdk/index.d.ts", sdkTypes],
])("%s says what its source in the code does", async (path, write) => {
  if (process.env.WRITE_DOCS) await Bun.write(join(PROJECT, path), write());
  expect(read(path)).toBe(write());
});
