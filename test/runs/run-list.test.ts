import { expect, test } from "bun:test";
import { HOUR, SECOND } from "../../src/common/time.ts";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();

test("a row follows its run's state, the clock and a renaming, and its title stays text", async () => {
  const { instance, repository, runner } = await scene(shared);
  using _ = instance.holdClock();
  await repository.start(workflow({ build: job() }), {}, { message: "<b>Bold</b>" });
  const visitor = await instance.admin.browse();
  const row = async (path = repository.path) => (await visitor.open(`${path}/runs`)).document.querySelector("#run-1");
  expect((await row()).textContent).toMatch(/queued<b>Bold<\/b>.*just now$/);

  const claimed = await runner.claim();
  await instance.passTime(20 * SECOND);
  expect((await row()).textContent).toMatch(/running.*just now2\ds$/);
  await instance.passTime(20 * SECOND);
  expect((await row()).textContent).toMatch(/running.*4\ds$/);

  await runner.report(claimed);
  expect((await row()).textContent).toContain("succeeded");
  await instance.passTime(2 * HOUR);
  expect((await row()).textContent).toContain("2 hours ago");

  await repository.post("/api/repos/rename", { name: "renamed" });
  expect((await row("/acme/renamed")).querySelector(".title").getAttribute("href")).toBe("/acme/renamed/run/1");
});
