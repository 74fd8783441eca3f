// The compiled binary, with its default settings.
import { join } from "node:path";
import { Caller } from "../../support/caller.ts";
import { serve } from "../../support/served.ts";
import { PROJECT } from "../../support/shell.ts";
import { LABEL, OWNER, range, requestJson, Server } from "./server.ts";

export const BINARY = process.env.REVIEWOS_BIN ?? join(PROJECT, "dist/reviewos");

/** For a load that has no peer, and so can use the tests' own client. */
export async function serveWithAdmin(root, flags) {
  const server = await serve(root, flags);
  const instance = { url: server.url, root, uniqueName: (prefix) => prefix };
  const token = await server.admin("create-token", "admin", "--all-scopes");
  return Object.assign(server, { caller: new Caller(instance, { name: "admin" }, token) });
}

export class Reviewos extends Server {
  serveArguments = ["serve", "--listen", `127.0.0.1:${this.port}`];
  pageKinds = { tree: "tree", blob: "blob", raw: "raw", blame: "blame", commits: "commits" };

  command(args) {
    return [BINARY, ...args, "--data", join(this.home, "data")];
  }

  api(path, body) {
    return requestJson(`${this.url}/api${path}`, this.authorization, body);
  }

  async createAdmin() {
    await this.cli("admin", "create-user", OWNER, "--admin");
    this.token = await this.cli("admin", "create-token", OWNER, "--all-scopes");
  }

  createRepository(repo) {
    return this.api("/repos", { owner: OWNER, repo, private: false });
  }

  dispatch(repo) {
    return this.api("/repos/workflows/dispatch", { owner: OWNER, repo, workflow: "ci.yml" });
  }

  listings(name, limit) {
    return {
      page: `${this.url}/${OWNER}/${name}/runs?limit=${limit}`,
      api: `${this.url}/api/repos/workflow-runs?owner=${OWNER}&repo=${name}&limit=${limit}`,
      link: /\/run\/\d+/g,
    };
  }

  async run(name, number) {
    return (await this.api(`/repos/workflow-runs/show?owner=${OWNER}&repo=${name}&number=${number}`)).run;
  }

  async succeededJobs(name) {
    return (await this.run(name, 1)).jobs.filter(({ state }) => state === "succeeded").length;
  }

  async stubRunners(count, labels = [LABEL]) {
    const stubs = [];
    for (const _ of range(count)) {
      const { token } = await this.api("/instance/fleet", { operation: "create-runner", runner: crypto.randomUUID() });
      const stub = new ReviewosStub(this.url, token);
      await stub.call("register", token, { labels });
      stubs.push(stub);
    }
    return stubs;
  }
}

class ReviewosStub {
  constructor(url, token) {
    Object.assign(this, { url, token });
  }

  call(route, credential, body, signal) {
    const headers = { authorization: `Bearer ${credential}`, "reviewos-protocol": "1" };
    return requestJson(`${this.url}/api/runner/${route}`, headers, body, signal);
  }

  /** Held open as the real runner's is. Nothing once `done` fires. */
  async claim(done) {
    try {
      for (;;) {
        const { job } = await this.call("claim", this.token, { wait_seconds: 25 }, done);
        if (job) return { key: job.contexts.github.job, id: job.id, credential: job.credential, chunks: 0 };
      }
    } catch (error) {
      if (!done?.aborted) throw error;
    }
  }

  idle(done) {
    return this.claim(done);
  }

  log(job, lines) {
    const blocks = [{ step: 0, at: Date.now(), kind: "output", text: `${lines.join("\n")}\n` }];
    return this.call("logs", job.credential, { chunk: job.chunks++, blocks });
  }

  report({ credential }) {
    return this.call("report", credential, { outcome: "succeeded" });
  }
}
