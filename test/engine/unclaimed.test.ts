import { expect, test } from "bun:test";
import { HOUR } from "../../src/common/time.ts";
import { Instance } from "../support/instance.ts";
import { job, workflow } from "../support/scene.ts";

test("of two jobs that wait out their time, only the one that no runner could take fails", async () => {
  await using instance = await Instance.start({ unclaimed_job_hours: 1 });
  const repository = await instance.repository();
  const runner = await instance.stubRunner();
  const { number } = await repository.start(workflow({ served: job(), stranded: job({ "runs-on": "elsewhere" }) }));
  instance.skipTime(HOUR);
  await runner.send("register", runner.token, { labels: ["ubuntu-latest"] });
  await instance.passTime(0);
  const { states, jobs } = await repository.run(number);
  expect(states).toEqual({ served: "queued", stranded: "failed" });
  expect(jobs.find(({ name }) => name === "stranded").reason).toMatch(/^Nothing could take this job.*elsewhere/);
});
