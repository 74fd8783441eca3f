import { offerToDefaultBranch } from "../../src/engine/dispatch/offer.ts";
import { findRepository } from "../../src/forge/repositories.ts";

const RESULTS = "/twirp/github.actions.results.api.v1.";

/** A local action that runs its `script` input with the toolkit's real `core`, `cache` and `artifact` clients. */
export const CLIENT_ACTION = {
  "client/action.yml": "inputs: { script: {} }\nruns: { using: node20, main: main.mjs }",
  "client/package.json": JSON.stringify({ dependencies: { "@actions/artifact": "*" } }),
  "client/main.mjs": `
    import * as fs from "node:fs";
    import * as core from "${import.meta.resolve("@actions/core")}";
    const script = core.getInput("script");
    const cache = script.includes("cache.") && (await import("${import.meta.resolve("@actions/cache")}"));
    const artifact = script.includes("artifact.") && (await import("${import.meta.resolve("@actions/artifact")}")).default;
    await (async () => {}).constructor("fs", "core", "cache", "artifact", script)(fs, core, cache, artifact);`,
};

export const IDLE_WORKFLOW = `
on: [push, pull_request, pull_request_target]
jobs:
  only:
    runs-on: stub
    steps: [{ run: "true" }]
`;

/** A job that a stub runner holds, speaking the toolkit's protocols one request at a time. */
export class ToolkitJob {
  static async claim(runner) {
    const assignment = await runner.claim();
    const { variables } = await runner.send("toolkit", assignment.credential);
    const number = Number(assignment.contexts.github.run_number);
    return Object.assign(new ToolkitJob(), { runner, assignment, variables, number });
  }

  /** The job of a push to the ref. */
  static async push(runner, repository, ref) {
    await repository.start(IDLE_WORKFLOW, {}, { ref });
    return ToolkitJob.claim(runner);
  }

  /** The job of any other event. `trigger` may set `ref`, `baseRef` and `isUntrusted`. */
  static async offer(runner, { instance, owner, name }, event, trigger = {}) {
    const { app } = instance;
    const repository = findRepository(app.db, owner, name);
    const sender = { id: 1, name: owner, isJob: false };
    const facts = { type: "opened", branch: "main" };
    const [run] = await offerToDefaultBranch(app, {
      repository,
      event,
      title: event,
      sender,
      payload: {},
      facts,
      ...trigger,
    });
    if (trigger.ref) app.db.update("runs", { id: run.id }, { ref: trigger.ref });
    return ToolkitJob.claim(runner);
  }

  request(method, address, { body, headers } = {}) {
    const authorization = `Bearer ${this.variables.ACTIONS_RUNTIME_TOKEN}`;
    return fetch(new URL(address, this.variables.ACTIONS_RUNTIME_URL), {
      method,
      body,
      headers: { authorization, ...headers },
    });
  }

  /** A refusal throws "409 The message". */
  async send(method, address, message) {
    const response = await this.request(method, address, { body: message && JSON.stringify(message) });
    const reply = response.status === 204 ? undefined : await response.json();
    if (!response.ok) throw new Error(`${response.status} ${reply.msg ?? reply.message}`);
    return reply;
  }

  twirp(method, message = {}) {
    return this.send("POST", RESULTS + method, message);
  }

  async upload(name, body, details = {}) {
    const { signed_upload_url } = await this.twirp("ArtifactService/CreateArtifact", { name, ...details });
    const response = await fetch(signed_upload_url, { method: "PUT", body });
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
    return Number(
      (await this.twirp("ArtifactService/FinalizeArtifact", { name, size: String(body.length) })).artifact_id,
    );
  }

  async save(key, body, version = "v") {
    const { cacheId } = await this.send("POST", "_apis/artifactcache/caches", { key, version });
    const address = `_apis/artifactcache/caches/${cacheId}`;
    await this.request("PATCH", address, { body, headers: { "content-range": `bytes 0-${body.length - 1}/*` } });
    await this.send("POST", address, { size: body.length });
  }

  /** The entry's text, or undefined for a miss. */
  async restore(keys, version = "v") {
    const entry = await this.send("GET", `_apis/artifactcache/cache?${new URLSearchParams({ keys, version })}`);
    return entry && (await fetch(entry.archiveLocation)).text();
  }

  end(outcome) {
    return this.runner.report(this.assignment, outcome);
  }
}
