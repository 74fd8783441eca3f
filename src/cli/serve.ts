import { resolve } from "node:path";
import type { Command } from "commander";
import { version } from "../../package.json";
import { log, setLogLevel } from "../common/log.ts";
import { requireGit } from "../git/version.ts";
import { welcomeOnFirstRun } from "../server/first-run.ts";
import { startServer } from "../server/server.ts";
import { openApp } from "../store/app.ts";
import { lockFolder } from "../store/folder-lock.ts";
import { recordServedUrl } from "../store/served-url.ts";
import { LocalRunner, readLocalRunnerSettings } from "./local-runner.ts";
import { asSettings, collect, dataOption, example } from "./options.ts";
import { onStopSignal } from "./process.ts";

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
      "how that runner keeps jobs apart from the machine: auto (default), sandbox, container or host",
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
  await requireGit();
  using _lock = lockFolder(data);
  const app = openApp(data, asSettings(flags));
  setLogLevel(app.settings.log_level);
  // A mistake in them is refused now, before anything is served.
  if (app.settings.runner) readLocalRunnerSettings(app);
  const server = await startServer(app);
  recordServedUrl(app);
  log("info", "started", { version, url: app.url });
  console.log(`reviewos is serving ${app.url}\n`);
  const welcome = welcomeOnFirstRun(app);
  if (welcome) console.log(welcome);

  const runner = app.settings.runner ? new LocalRunner(app, server.localUrl) : undefined;
  if (!runner) console.log("This server runs no jobs itself. Start `reviewos runner`, or serve with --runner.");

  await new Promise<void>((stop) => {
    onStopSignal((times) => {
      if (runner && times === 1)
        console.log("Stopping once the runner's jobs have ended. A second signal queues them again.");
      runner?.stop();
      stop();
    });
  });
  await runner?.stopped;
  await server.stop();
  app.db.close();
  log("info", "stopped");
  process.exit(0);
}
