import { expect, test } from "bun:test";
import { printed, runnerScene } from "../isolation/support.ts";
import { sharedInstance } from "../support/scene.ts";

const shared = sharedInstance();

test("a job gets its own commit under its branch's name, although the branch has moved on", async () => {
  const { start, repository, label } = await runnerScene(shared.instance, {}, { isStartedElsewhere: true });
  const { number, sha } = await start('echo "> $(git rev-parse HEAD origin/main origin/other | xargs)"');
  const later = await repository.push({}, { message: "Move on [skip ci]" });
  await repository.git("push", "--quiet", repository.remote, "HEAD:refs/heads/other");
  shared.instance.startRunner({ labels: [label] });
  expect(printed(await repository.logs(await repository.reaches(number)))).toEqual([`${sha} ${sha} ${later}`]);
});

test("the stand-in for actions/checkout takes an annotated tag, into a folder whose name starts with dots", async () => {
  const { finish, repository } = await runnerScene(shared.instance);
  const tagged = await repository.push({});
  await repository.git("tag", "--message", "First", "v1");
  await repository.git("push", "--quiet", repository.remote, "v1");
  const steps = [
    { id: "old", uses: "actions/checkout@v4", with: { ref: "v1", path: "..old", "fetch-depth": 0 } },
    { run: 'echo "> ${{ steps.old.outputs.commit }} $(git -C ..old describe)"' },
  ];
  const { logs } = await finish({ steps });
  expect(printed(logs), logs).toEqual([`${tagged} v1`]);
});
