// Which runs go to a runner whose jobs could read the server's data.
import { expect, test } from "bun:test";
import { job, sharedInstance, workflow } from "../support/scene.ts";

const shared = sharedInstance();

test.each([
  ["an administrator's push", { event: "push", by: "admin", hasOtherWriter: true }, true],
  ["another's push", { event: "push", by: "member", hasOtherWriter: true }, false],
  ["an administrator's issue, where only administrators write", { event: "issues", by: "admin" }, true],
  [
    "an administrator's issue, where another could have written the workflow",
    { event: "issues", by: "admin", hasOtherWriter: true },
    false,
  ],
  ["another's issue", { event: "issues", by: "member" }, false],
])("%s", async (_name, { event, by, hasOtherWriter }, isTaken) => {
  const { instance } = shared;
  const label = instance.uniqueName("label");
  const member = instance.user(instance.uniqueName("member"));
  const repository = await instance.repository();
  await repository.post("/api/repos/collaborators", { user: member.name, role: hasOtherWriter ? "write" : "read" });
  const runner = await instance.stubRunner({ labels: [label], administrators_only: true });
  const actor = by === "admin" ? repository : repository.as(member);

  const files = { ".github/workflows/ci.yml": workflow({ test: job({ "runs-on": label }) }, { on: event }) };
  await (event === "push" ? actor : repository).push(files);
  if (event === "issues") await actor.post("/api/repos/issues", { title: "Title" });
  await instance.quiet();

  const [{ reason }] = (await repository.run(1)).jobs;
  expect([reason.includes("--isolation host"), Boolean(await runner.claim())]).toEqual([!isTaken, isTaken]);
});
