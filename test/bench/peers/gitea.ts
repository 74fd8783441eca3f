// Gitea with Actions on SQLite, tuned in its own favour: WAL, no request log, and in-memory queues with no batching.
import { chownSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LABEL, OWNER, poll, range, requestJson, Server } from "./server.ts";

const NOBODY = 65_534;
const FAST_POLL_MS = 10;
/** The default `fetch_interval` of Gitea's runner. */
const IDLE_POLL_MS = 2000;

function configuration({ home, port, url }) {
  const sections = {
    server: {
      HTTP_ADDR: "127.0.0.1",
      HTTP_PORT: port,
      ROOT_URL: url,
      LOCAL_ROOT_URL: `${url}/`,
      OFFLINE_MODE: true,
      DISABLE_SSH: true,
    },
    database: {
      DB_TYPE: "sqlite3",
      PATH: join(home, "data/gitea.db"),
      SQLITE_JOURNAL_MODE: "WAL",
      SQLITE_TIMEOUT: 20_000,
      MAX_IDLE_CONNS: 16,
    },
    security: { INSTALL_LOCK: true, SECRET_KEY: crypto.randomUUID() },
    picture: { DISABLE_GRAVATAR: true, ENABLE_FEDERATED_AVATAR: false },
    "cron.update_checker": { ENABLED: false },
    mirror: { ENABLED: false },
    actions: { ENABLED: true, DEFAULT_ACTIONS_URL: "self" },
    log: { MODE: "console", LEVEL: "Error", "logger.router.MODE": "" },
    queue: { TYPE: "channel", BATCH_LENGTH: 1 },
  };
  const lines = Object.entries(sections).flatMap(([name, settings]) => {
    return [`[${name}]`, ...Object.entries(settings).map((pair) => pair.join(" = "))];
  });
  return ["RUN_MODE = prod", ...lines, ""].join("\n");
}

export class Gitea extends Server {
  serveArguments = ["web"];
  pageKinds = {
    tree: "src/branch",
    blob: "src/branch",
    raw: "raw/branch",
    blame: "blame/branch",
    commits: "commits/branch",
  };

  constructor(home, binary) {
    super(home);
    const config = join(home, "app.ini");
    writeFileSync(config, configuration(this));
    this.command = (args) => [binary, "--work-path", home, "--config", config, ...args];
    // Gitea does not run as root.
    if (process.getuid() !== 0) return;
    for (const path of [home, config]) chownSync(path, NOBODY, NOBODY);
    Object.assign(this.options, { uid: NOBODY, gid: NOBODY });
  }

  api(path, body) {
    return requestJson(`${this.url}/api/v1${path}`, this.authorization, body);
  }

  async createAdmin() {
    const user = ["--admin", "--username", OWNER, "--email", `${OWNER}@example.invalid`, "--random-password"];
    const token = ["--must-change-password=false", "--access-token", "--access-token-scopes", "all"];
    [this.token] = /\b[\da-f]{40}\b/.exec(await this.cli("admin", "user", "create", ...user, ...token));
  }

  createRepository(name) {
    return this.api("/user/repos", { name, default_branch: "main" });
  }

  async dispatch(name) {
    // A first push is processed in the background, and a dispatch fails until it has been.
    await poll("the push", 50, async () => !(await this.api(`/repos/${OWNER}/${name}`)).empty);
    await this.api(`/repos/${OWNER}/${name}/actions/workflows/ci.yml/dispatches`, { ref: "main" });
  }

  listings(name, limit) {
    return {
      page: `${this.url}/${OWNER}/${name}/actions?limit=${limit}`,
      api: `${this.url}/api/v1/repos/${OWNER}/${name}/actions/runs?limit=${limit}`,
      link: /\/actions\/runs\/\d+/g,
    };
  }

  async succeededJobs(name) {
    return (await this.api(`/repos/${OWNER}/${name}/actions/jobs?status=success&limit=1`)).total_count;
  }

  async stubRunners(count) {
    const { token } = await this.api("/admin/actions/runners/registration-token", {});
    const identity = { version: "stub", labels: [LABEL] };
    const stubs = [];
    for (const index of range(count)) {
      const stub = new GiteaStub(this.url);
      const { runner } = await stub.call("Register", { ...identity, name: `stub-${index}`, token });
      stub.headers = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
      await stub.call("Declare", identity);
      stubs.push(stub);
    }
    return stubs;
  }
}

class GiteaStub {
  #version = "0";

  constructor(url) {
    this.url = url;
  }

  call(method, body) {
    return requestJson(`${this.url}/api/actions/runner.v1.RunnerService/${method}`, this.headers, body);
  }

  /**
   * As the stock runner does, it echoes the queue's version so that an empty poll is cheap. Nothing once `done` fires.
   */
  async claim(done, interval = FAST_POLL_MS) {
    while (!done?.aborted) {
      const next = performance.now() + interval;
      const { task, tasksVersion = "0" } = await this.call("FetchTask", { tasksVersion: this.#version });
      this.#version = task ? "0" : tasksVersion;
      if (task) return { key: task.context.job, id: task.id, lines: 0 };
      await Bun.sleep(Math.max(next - performance.now(), 0));
    }
  }

  idle(done) {
    return this.claim(done, IDLE_POLL_MS);
  }

  async log(job, lines, noMore) {
    const time = new Date().toISOString();
    const rows = lines.map((content) => ({ time, content }));
    const { ackIndex } = await this.call("UpdateLog", { taskId: job.id, index: job.lines, rows, noMore });
    job.lines += lines.length;
    if (Number(ackIndex) !== job.lines) throw new Error("Gitea did not acknowledge every line");
  }

  report({ id }) {
    const time = new Date().toISOString();
    const outcome = { result: "RESULT_SUCCESS", startedAt: time, stoppedAt: time };
    return this.call("UpdateTask", { state: { id, ...outcome, steps: [{ id: 0, ...outcome }] } });
  }
}
