// Pages that are written from tables in the code. `npm run docs` writes them again.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { conformancePage } from "./support/conformance-page.ts";
import { PROJECT } from "./support/shell.ts";

test.each([["docs/conformance.md", conformancePage]])("%s is up to date", async (path, write) => {
  const file = Bun.file(join(PROJECT, path));
  if (process.env.WRITE_DOCS) await file.write(write());
  expect(await file.text()).toBe(write());
});
