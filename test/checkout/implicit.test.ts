import { expect, test } from "bun:test";
import { printed, runnerScene } from "../isolation/support.ts";
import { sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();

test("a job gets its own commit under its branch's name, although the branch has moved on", async () => {
  const { start, repository, label } = await runnerScene(shared.instance, {}, { isStartedElsewhere: true });
  const { number, sha } = await start('echo "> $(git rev-parse HEAD origin/main origin/other | xargs)"');
  const later = await repository.push({}, { message: "Move on [skip ci]" });
  await repository.git("push", "--quiet", repository.remote, "HEAD:refs/heads/other");
  shared.instance.startRunner({ labels: [label] });
  expect(printed(await repository.logs(await repository.reaches(number)))).toEqual([`${sha} ${sha} ${later}`]);
});

test("a job for a tag that has moved gets its own commit", async () => {
  const { on, repository, label } = await runnerScene(shared.instance, {}, { isStartedElsewhere: true });
  const steps = [{ run: 'echo "> $(git rev-parse HEAD v1 | xargs)"' }];
  const text = workflow({ test: on({ steps }) }, { on: { push: { tags: ["v1"] } } });
  const { number, sha } = await repository.start(text, {}, { ref: "refs/tags/v1" });
  await repository.commit({}, "Move on [skip ci]");
  await repository.git("push", "--quiet", repository.remote, "+HEAD:refs/tags/v1");
  shared.instance.startRunner({ labels: [label] });
  expect(printed(await repository.logs(await repository.reaches(number)))).toEqual([`${sha} ${sha}`]);
});
