// A served instance that has some of everything, and the proof that a copy of it still works.
import { expect } from "bun:test";
import { join } from "node:path";
import { Caller } from "../support/caller.ts";
import { Repository } from "../support/repository.ts";
import { script, workflow } from "../support/scene.ts";
import { serve } from "../support/served.ts";

const SECRET = "a kept secret";

const WORKFLOW = workflow({
  work: script(`test "$KEPT" = "${SECRET}" && echo "the secret opens" && cp README.md kept.txt`, {
    env: { KEPT: "${{ secrets.KEPT }}" },
    reviewos: { "artifact-paths": ["kept.txt"] },
  }),
});

/** The server of `root`, with a runner. `token` is the administrator's, and is made if it is not given. */
export async function serveSite(root, token, env) {
  const server = await serve(root, ["--runner"], env);
  const place = { url: server.url, root: join(root, "client"), uniqueName: (name) => name };
  const admin = new Caller(
    place,
    { name: "admin" },
    token ?? (await server.admin("create-token", "admin", "--all-scopes")),
  );
  return Object.assign(server, { caller: admin });
}

export async function liveIn({ caller }) {
  const repository = await caller.repository({ name: "kept" });
  await repository.post("/api/repos/secrets", { name: "KEPT", value: SECRET });
  await repository.finish(WORKFLOW);
  await repository.push({ "topic.txt": "proposed\n" }, { ref: "refs/heads/topic", message: "Propose [skip ci]" });
  await repository.post("/api/repos/pulls", { title: "A proposal", head: "topic", base: "main" });
  await caller.post("/api/repos", { repo: "empty" });
  return repository;
}

/** Reads what `liveIn` left, and then goes on with it. */
export async function carryOn({ caller }) {
  const repository = await Repository.init(caller, "admin", "kept");
  await repository.git("pull", "--quiet", repository.remote, "main");
  expect(await repository.logs(await repository.run(1))).toContain("\nthe secret opens\n");
  expect(await repository.get("/api/repos/workflow-runs/artifacts/archive", { number: 1 })).toContain("# Example");
  expect(await repository.git("ls-remote", repository.remote.replace("kept.git", "empty.git"))).toBe("");

  await repository.post("/api/repos/workflow-runs/rerun", { number: 1, scope: "all" });
  expect((await repository.reaches(1)).state).toBe("succeeded");
  await repository.post("/api/repos/pulls/merge", { number: 1 });
  await repository.git("pull", "--quiet", repository.remote, "main");
  expect(await Bun.file(join(repository.tree, "topic.txt")).text()).toBe("proposed\n");
  expect((await repository.finish(WORKFLOW, { "later.txt": "" })).state).toBe("succeeded");
}
