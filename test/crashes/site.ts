// A server and its runners as processes of their own, which a test can kill.
import { join } from "node:path";
import { Caller } from "../support/caller.ts";
import { Running } from "../support/served.ts";
import { REVIEWOS, scratchFolder, sh, writeFiles } from "../support/shell.ts";

export class Site {
  #names = 0;
  #processes = [];

  /** `settings` is the text of reviewos.toml. Nothing is serving yet. */
  static async create(settings = "") {
    const site = new Site();
    site.scratch = await scratchFolder();
    site.root = site.scratch.path;
    site.data = join(site.root, "data");
    await writeFiles(site.data, { "reviewos.toml": settings });
    const admin = (...args) => sh([...REVIEWOS, "admin", ...args, "--data", site.data]);
    await admin("create-user", "acme", "--admin");
    site.admin = new Caller(site, { name: "acme" }, await admin("create-token", "acme", "--all-scopes"));
    return site;
  }

  uniqueName(prefix) {
    return `${prefix}-${++this.#names}`;
  }

  #start(args, options) {
    const env = { XDG_CACHE_HOME: join(this.root, "cache"), ...options?.env };
    const running = new Running(args, { cwd: this.root, ...options, env });
    this.#processes.push(running);
    return running;
  }

  /** On the same port each time. */
  async serve(wrapper = []) {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    this.server = this.#start(["serve", "--data", this.data, "--listen", listen], {
      program: [...wrapper, ...REVIEWOS],
    });
    this.url = await this.server.prints(/is serving (\S+)\n/);
  }

  workFolder(name) {
    return join(this.root, name);
  }

  /** With no isolation unless that is asked for, because jobs tell a test how far they are through files. */
  async startRunner(name, { url = this.url, capacity = 3, isolation = "host" } = {}) {
    const { token } = await this.admin.post("/api/instance/fleet", {
      operation: "create-runner",
      runner: name,
      replace: true,
    });
    const flags = [
      "--url",
      url,
      "--work",
      this.workFolder(name),
      "--capacity",
      String(capacity),
      "--isolation",
      isolation,
    ];
    const runner = this.#start(["runner", ...flags], { env: { REVIEWOS_TOKEN: token } });
    await runner.prints(/is connected/);
    return runner;
  }

  async [Symbol.asyncDispose]() {
    await Promise.all(this.#processes.map((running) => running.stop("SIGKILL")));
    await this.scratch[Symbol.asyncDispose]();
  }
}
