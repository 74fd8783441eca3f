// A pull request that real tools have something to say about: Biome scans and formats it, and Bun measures its tests.
import { join } from "node:path";
import { Project } from "../support/project.ts";
import { PROJECT } from "../support/shell.ts";

const CART = `export function total(lines, coupon) {
  const gross = lines.reduce((sum, line) => sum + line.pence, 0);
  return gross;
}
`;

export const WITH_COUPONS = `export function total(lines, coupon) {
  const gross = lines.reduce((sum, line) => sum + line.pence, 0);
  if (coupon) {
    const discount = eval(coupon.formula);
    return Math.max(gross-discount,0);
  }
  return gross;
}
`;

const TESTS = `import { expect, test } from "bun:test";
import { total } from "../src/cart.js";

test("adds up the lines", () => expect(total([{ pence: 250 }])).toBe(250));
`;

const WORKFLOW = `name: CI
on: { push: { branches: [main] }, pull_request: {} }
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: echo ${join(PROJECT, "node_modules/.bin")} >> "$GITHUB_PATH"
      - run: bun test --coverage --coverage-reporter=lcov && reviewos coverage report
      - run: |
          biome lint --only=security --reporter=sarif src > biome.sarif || true
          reviewos findings report biome.sarif
      - run: biome format --write --indent-style=space src && reviewos suggest --name Biome
`;

/** The instance needs a runner. */
export async function checkedPull(instance) {
  const project = await Project.create(instance, undefined, { name: "storefront" });
  await project.push({ "src/cart.js": CART, "test/cart.test.js": TESTS, ".github/workflows/ci.yml": WORKFLOW });
  await project.reaches(1);
  await project.propose("coupons", { "src/cart.js": WITH_COUPONS }, { title: "Take coupons off the total" });
  await instance.quiet();
  await project.reaches(2);
  await instance.quiet();
  return project;
}
