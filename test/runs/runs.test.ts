import { afterAll, beforeAll, expect, test } from "bun:test";
import { Instance } from "../support/instance.ts";

let instance;
beforeAll(async () => {
  instance = await Instance.start();
  instance.startRunner();
});
afterAll(() => instance.stop());

const FAILING = `
on: push
jobs:
  lint:
    runs-on: ubuntu-latest
    steps: [{ run: echo tidy }]
  test:
    runs-on: ubuntu-latest
    steps:
      - name: Run the suite
        run: |
          echo "::error file=src/sum.js,line=3::expected 4"
          echo "| total | 5 |" >> "$GITHUB_STEP_SUMMARY"
          echo "got $((2 + 3))"
          exit 1
`;

test("a failed run opens on the errors of the step that failed, and can be run again from there", async () => {
  const repository = await instance.repository();
  const { number } = await repository.finish(FAILING);
  const visitor = await instance.admin.browse();

  const { document } = await visitor.open(`${repository.path}/run/${number}`);
  expect(document.querySelector('.job-rail [aria-current="true"]').textContent).toContain("test");
  expect(document.querySelector(".excerpt").textContent).toContain("got 5");
  expect(document.querySelector(".annotations").textContent).toContain("src/sum.js:3");
  expect(document.querySelector(".markdown").textContent).toContain("total");

  await visitor.press("Re-run failed");
  const again = await repository.reaches(number);
  expect(again.jobs.map(({ name, attempt }) => [name, attempt])).toEqual([
    ["lint", 1],
    ["test", 2],
  ]);
});
