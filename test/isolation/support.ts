import { readdirSync, readFileSync } from "node:fs";
import { Project, WORKFLOW } from "../support/project.ts";
import { job, workflow } from "../support/scene.ts";
import { until } from "../support/shell.ts";

/** A runner for one test, and a way to run jobs on it and no other. */
export async function runnerScene(instance, settings = {}, { isStartedElsewhere = false } = {}) {
  const label = instance.uniqueName("label");
  const runner = isStartedElsewhere ? undefined : instance.startRunner({ labels: [label], ...settings });
  const repository = await instance.repository();
  const on = (keys) => job({ "runs-on": label, ...keys });
  const asJob = (keys) => on(typeof keys === "string" ? { steps: [{ run: keys }] } : keys);
  // A runner that refuses to start would otherwise leave the test waiting.
  const orRefusal = (promise) => (runner ? Promise.race([promise, runner.done]) : promise);
  return {
    ...{ runner, repository, label, on },
    start: (keys, files) => repository.start(workflow({ test: asJob(keys) }), files),
    async finish(keys, files) {
      const run = await orRefusal(repository.finish(workflow({ test: asJob(keys) }), files));
      return { ...run, reason: run.job("test").reason };
    },
    /** Runs the job on a stranger's pull request, once that is approved. `files` are the stranger's. */
    async finishFork(keys, files = { "change.txt": "x\n" }, baseFiles = {}) {
      const text = workflow({ test: asJob(keys) }, { on: "pull_request" });
      const project = await Project.create(instance, { [WORKFLOW]: text, ...baseFiles }, { isPrivate: false });
      const stranger = instance.user(instance.uniqueName("stranger"));
      await (await project.forkedBy(stranger)).change("topic", files);
      await project.as(stranger).post("/api/repos/pulls", { title: "Topic", head: `${stranger.name}:topic` });
      await project.post("/api/repos/workflow-runs/approve-fork", { number: 1 });
      const run = await orRefusal(project.reaches(1));
      return { ...run, reason: run.job("test").reason, logs: await project.logs(run), project };
    },
    async prints(run, text) {
      await until(text, async () => printed(await repository.logs(await repository.run(run.number))).includes(text));
    },
    jobFolders: () => readdirSync(runner.settings.work).filter((name) => name.startsWith("job-")),
  };
}

/**
 * The lines that steps marked with a leading "> ". A log also shows each script, so a plain search would always match.
 */
export function printed(logs) {
  return [...logs.matchAll(/^> (.*)$/gm)].map(([, line]) => line.trim());
}

/** Whether any process has this among its arguments. */
export function isRunning(word) {
  return readdirSync("/proc").some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").includes(word);
    } catch {
      return false;
    }
  });
}

/** A length of sleep that no other process has. */
export function uniqueSeconds() {
  return `600.${Math.floor(Math.random() * 1e9)}`;
}
