import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, devNull, userInfo } from "node:os";
import { resolve } from "node:path";
import type { Subprocess } from "bun";
import type { Command } from "commander";
import * as v from "valibot";
import { version } from "../../package.json";
import { ownCommand } from "../../runner/own-command.ts";
import { RunnerSettings } from "../../runner/settings.ts";
import { Positive } from "../common/fields.ts";
import { log, setLogLevel } from "../common/log.ts";
import { refuse } from "../common/refusal.ts";
import { readSettings } from "../common/settings-file.ts";
import { createLocalRunner } from "../fleet/runners.ts";
import { welcomeOnFirstRun } from "../server/first-run.ts";
import { startServer } from "../server/server.ts";
import { type App, openApp } from "../store/app.ts";
import { lockFolder } from "../store/folder-lock.ts";
import { asSettings, collect, dataOption, example } from "./options.ts";
import { onStopSignal } from "./process.ts";

const LOCAL_RUNNER = "local";

const LocalRunnerSettings = v.object({
  ...RunnerSettings.entries,
  capacity: v.optional(Positive, Math.max(availableParallelism(), 2)),
});

export function define(program: Command): void {
  program
    .command("serve")
    .description("Serve repositories, pages and the API")
    .addOption(dataOption())
    .option("--listen <host:port>", "the address to listen on (default: 127.0.0.1:3000)")
    .option("--url <url>", "the address that people use, if it differs, as behind a proxy")
    .option("--runner", "also run jobs on this machine")
    .option(
      "--isolation <mode>",
      "how that runner keeps jobs apart from the machine: host (default), sandbox or container",
    )
    .option("--actions-host <host>", "where actions such as actions/setup-node come from, such as github.com")
    .option("--actions-origin <host=url>", "fetch that host's actions from URL/owner/name; repeatable", collect)
    .option("--lease-seconds <n>", "how long a silent runner keeps its job (default: 60)")
    .option("--tls-certificate <file>", "serve HTTPS with this PEM certificate chain", (path) => resolve(path))
    .option("--tls-key <file>", "and this PEM private key", (path) => resolve(path))
    .addHelpText("after", example("serve --data /var/lib/reviewos --runner --actions-host github.com"))
    .action(serve);
}

async function serve({ data, ...flags }: { data: string }): Promise<void> {
  if (!Bun.which("git")) {
    refuse("not_found", "git is not on the PATH. Install it: the server keeps repositories with it.");
  }
  using _lock = lockFolder(data);
  const app = openApp(data, asSettings(flags));
  setLogLevel(app.settings.log_level);
  const server = await startServer(app);
  log("info", "started", { version, url: app.url });
  console.log(`reviewos is serving ${app.url}\n`);
  const welcome = welcomeOnFirstRun(app);
  if (welcome) console.log(welcome);

  const runner = app.settings.runner ? startLocalRunner(app, server.localUrl) : undefined;
  if (!runner) console.log("This server runs no jobs itself. Start `reviewos runner`, or serve with --runner.");

  await new Promise<void>((stop) => {
    // A runner that refuses to start has said why. Serving on would leave every job waiting for it.
    void runner?.exited.then((status) => status > 0 && runner.signalCode === null && stop());
    onStopSignal(() => {
      runner?.kill("SIGTERM");
      stop();
    });
  });
  const status = await runner?.exited;
  await server.stop();
  app.db.close();
  log("info", "stopped");
  process.exit(runner?.signalCode ? 0 : (status ?? 0));
}

/** A process of its own, which speaks the same protocol as any other runner. */
function startLocalRunner(app: App, url: string): Subprocess {
  const { tls_certificate: certificate, tls_key: key, isolation } = app.settings;
  const config = resolve(app.folder, "runner.toml");
  const settings = readSettings(LocalRunnerSettings, config, { url, isolation });
  if (settings.isolation === "host") {
    const danger = `Steps run unisolated as this user (${userInfo().username}) and can read the data folder, ${app.folder}.`;
    console.warn(`Warning: --runner is on. ${danger} --isolation sandbox prevents that.`);
  }

  const env = {
    ...process.env,
    ...(certificate ? { NODE_EXTRA_CA_CERTS: trusting(app, certificate) } : {}),
    REVIEWOS_DATA: "",
    REVIEWOS_TOKEN: createLocalRunner(app, LOCAL_RUNNER),
  };
  // A certificate is for the public name. Without one, going direct saves a trip through the proxy.
  const address = certificate ? app.url : url;
  const hidden = [app.folder, ...(key ? [resolve(app.folder, key)] : [])];
  const flags = [
    `--url=${address}`,
    `--name=${LOCAL_RUNNER}`,
    `--config=${existsSync(config) ? config : devNull}`,
    `--capacity=${settings.capacity}`,
    `--isolation=${settings.isolation}`,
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
