// For tests of the engine: workflows written as objects, and runners that take only one repository's jobs.
import { afterAll, beforeAll } from "bun:test";
import { stringify } from "yaml";
import { ensurePool, setPoolServes } from "../../src/fleet/pools.ts";
import { ensureQueue, queueId } from "../../src/fleet/queues.ts";
import { createRunner } from "../../src/fleet/runners.ts";
import { findRepository } from "../../src/forge/repositories.ts";
import { Instance } from "./instance.ts";
import { StubRunner } from "./stub-runner.ts";

export const FOLDER = ".github/workflows";

/** A job for a runner. `keys` lie over one that does nothing. */
export function job(keys = {}) {
  return { "runs-on": "ubuntu-latest", steps: [{ run: "true" }], ...keys };
}

export function script(run, keys = {}) {
  return job({ steps: [{ run }], ...keys });
}

export function workflow(jobs, keys = {}) {
  return stringify({ on: "push", ...keys, jobs }, { aliasDuplicateObjects: false, lineWidth: 0 });
}

/** One server for all the tests of a file. It is `shared.instance` once they have begun. */
export function sharedInstance(settings, prepare = () => {}) {
  const shared = {};
  beforeAll(async () => {
    shared.instance = await Instance.start(settings);
    await prepare(shared.instance);
  });
  afterAll(() => shared.instance.stop());
  return shared;
}

/** A stub runner in a pool of its own, which is named after the repository and serves no other. */
export function runnerFor({ instance, owner, name }, profile = {}) {
  const { app } = instance;
  ensurePool(app, name);
  ensureQueue(app.db, name, "default");
  setPoolServes(app, name, findRepository(app.db, owner, name).id, true);
  const token = createRunner(app, instance.uniqueName("stub"), queueId(app.db, name, "default"));
  return StubRunner.register(instance.url, token, profile);
}

/** A new repository, and a runner for it. */
export async function scene({ instance }, profile) {
  const repository = await instance.repository();
  return { instance, repository, runner: await runnerFor(repository, profile) };
}

export function names(jobs) {
  return jobs.map(({ name }) => name);
}
