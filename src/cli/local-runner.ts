// The runner of `serve --runner`: a process of its own, which speaks the same protocol as any other runner.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, devNull, userInfo } from "node:os";
import { resolve } from "node:path";
import type { Subprocess } from "bun";
import * as v from "valibot";
import { RunnerSettings } from "../../runner/settings.ts";
import { Positive } from "../common/fields.ts";
import { log } from "../common/log.ts";
import { ownCommand } from "../common/own-command.ts";
import { messageOf } from "../common/refusal.ts";
import { readSettings } from "../common/settings-file.ts";
import { MINUTE, pause, SECOND } from "../common/time.ts";
import { createLocalRunner, LOCAL_RUNNER } from "../fleet/runners.ts";
import type { App } from "../store/app.ts";

const FIRST_DELAY = SECOND / 2;
const LONGEST_DELAY = MINUTE;

const LocalRunnerSettings = v.object({
  ...RunnerSettings.entries,
  capacity: v.optional(Positive, Math.max(availableParallelism(), 2)),
});

/** Starts the runner again whenever it dies. The server goes on serving whatever becomes of it. */
export class LocalRunner {
  /** Resolves once it has ended for good. */
  readonly stopped: Promise<void>;
  readonly #stopping = new AbortController();
  #child: Subprocess | undefined;

  constructor(
    private readonly app: App,
    private readonly localUrl: string,
  ) {
    if (readLocalRunnerSettings(app).isolation === "host") {
      const danger = `Steps run as this user (${userInfo().username}) and can read the data folder, ${app.folder}.`;
      console.warn(`Warning: the runner's isolation is host. ${danger}`);
    }
    this.stopped = this.#keepRunning();
  }

  /** The first time, it lets its jobs finish. The second, it queues them again. */
  stop(): void {
    this.#stopping.abort();
    this.#child?.kill("SIGTERM");
  }

  async #keepRunning(): Promise<void> {
    const { signal } = this.#stopping;
    for (let delay = FIRST_DELAY; !signal.aborted; delay = Math.min(delay * 2, LONGEST_DELAY)) {
      const startedAt = performance.now();
      const fault = await this.#runOnce().catch(messageOf);
      if (!fault || signal.aborted) return;
      if (performance.now() - startedAt > LONGEST_DELAY) delay = FIRST_DELAY;
      log("error", "the server's runner has stopped, and will be started again", { fault, after_ms: delay });
      await pause(delay, signal);
    }
  }

  /** Returns what went wrong. A runner that was told to stop, or has had its `jobs` or its `idle_timeout`, exits with 0. */
  async #runOnce(): Promise<string | undefined> {
    const child = startRunner(this.app, this.localUrl);
    this.#child = child;
    const status = await child.exited;
    if (child.signalCode) return `it was killed by ${child.signalCode}`;
    return status === 0 ? undefined : `it ended with exit status ${status}`;
  }
}

function settingsFile({ folder }: App): string {
  return resolve(folder, "runner.toml");
}

export function readLocalRunnerSettings(app: App): RunnerSettings {
  return readSettings(LocalRunnerSettings, settingsFile(app), {
    url: "http://localhost",
    isolation: app.settings.isolation,
  });
}

function startRunner(app: App, localUrl: string): Subprocess {
  const { tls_certificate: certificate, tls_key: key } = app.settings;
  const { capacity, isolation } = readLocalRunnerSettings(app);
  const env = {
    ...process.env,
    ...(certificate ? { NODE_EXTRA_CA_CERTS: trusting(app, certificate) } : {}),
    REVIEWOS_DATA: "",
    REVIEWOS_TOKEN: createLocalRunner(app, LOCAL_RUNNER),
  };
  const hidden = [app.folder, ...(key ? [resolve(app.folder, key)] : [])];
  const flags = [
    // A certificate is for the public name. Without one, going direct saves a trip through the proxy.
    `--url=${certificate ? app.url : localUrl}`,
    `--name=${LOCAL_RUNNER}`,
    `--config=${existsSync(settingsFile(app)) ? settingsFile(app) : devNull}`,
    `--capacity=${capacity}`,
    `--isolation=${isolation}`,
    ...hidden.map((path) => `--hide=${path}`),
  ];
  // In a group of its own, so that one Ctrl-C reaches it once. It stops when its standard input closes.
  const command = [...ownCommand(), "runner", ...flags, "--stop-with-parent"];
  return Bun.spawn(command, { env, stdio: ["pipe", "inherit", "inherit"], detached: true });
}

/** The variable names one file, so the server's certificate is put together with any that it names already. */
function trusting({ folder }: App, certificate: string): string {
  const files = [resolve(folder, certificate), process.env.NODE_EXTRA_CA_CERTS ?? ""].filter(existsSync);
  const bundle = resolve(folder, "runner-certificates.pem");
  writeFileSync(bundle, files.map((file) => readFileSync(file, "utf8")).join("\n"));
  return bundle;
}
