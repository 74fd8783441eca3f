// Runs GitHub's own command line against a server of ours, whatever its port and with or without TLS.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { Command } from "commander";
import { parseDocument } from "yaml";
import { fitsSocket, needsRelay, startRelay } from "../common/gh-relay.ts";
import { refuse } from "../common/refusal.ts";
import { findWhereabouts } from "./client/current-repository.ts";
import { example } from "./options.ts";

type Variables = Record<string, string>;

// gh writes a remote's address as https://HOST/…. Mended here, it is right in the clone too, where git is used alone.
const GIT_WITH_TRUE_ADDRESSES = `#!/bin/sh
for word; do
  shift
  case $word in "https://$GH_HOST/"*) word="$REVIEWOS_ORIGIN/\${word#"https://$GH_HOST/"}" ;; esac
  set -- "$@" "$word"
done
exec "$REVIEWOS_GIT" "$@"
`;

export function define(program: Command): void {
  program
    .command("gh [words...]")
    .description("Run gh, GitHub's command line, on this server and with your login")
    .addHelpText("after", example("gh pr list"))
    .allowUnknownOption()
    // Even --help is gh's, once there is a command of its own for it to be about.
    .helpOption(process.argv.length > 4 ? false : "-h, --help")
    .action(async () => {
      process.exitCode = await runGh(process.argv.slice(3));
    });
}

async function runGh(words: string[]): Promise<number> {
  const gh = Bun.which("gh") ?? refuse("not_found", "gh is not on the PATH. Install it first: https://cli.github.com");
  const { url, token } = await findWhereabouts({ url: process.env.REVIEWOS_URL, token: process.env.REVIEWOS_TOKEN });
  if (!token) refuse("unauthenticated", `gh needs a token. Run: reviewos login ${url}`);
  const server = new URL(url);

  using cleanUp = new DisposableStack();
  const env = {
    ...process.env,
    GH_HOST: server.hostname,
    GH_ENTERPRISE_TOKEN: token,
    ...gitCredentials(server, token),
    ...(needsRelay(server) && (await relayed(server, cleanUp))),
  };
  const child = Bun.spawn([gh, ...words], { env, stdio: ["inherit", "inherit", "inherit"] });
  // The terminal sends Ctrl-C to gh too, and the relay has to outlast it.
  process.on("SIGINT", () => {});
  for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  return await child.exited;
}

/** For the git that gh starts. gh's own credential helper answers only for HTTPS. */
function gitCredentials({ origin }: URL, token: string): Variables {
  const next = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  return {
    GIT_CONFIG_COUNT: String(next + 1),
    [`GIT_CONFIG_KEY_${next}`]: `http.${origin}/.extraHeader`,
    [`GIT_CONFIG_VALUE_${next}`]: `Authorization: Bearer ${token}`,
  };
}

/** A socket in gh's own configuration would apply to github.com as well, so this one gets a copy. */
async function relayed({ hostname, origin }: URL, cleanUp: DisposableStack): Promise<Variables> {
  const folder = mkdtempSync(join(tmpdir(), "reviewos-gh-"));
  cleanUp.defer(() => rmSync(folder, { recursive: true, force: true }));
  const socket = join(folder, "socket");
  if (!fitsSocket(socket))
    refuse("conflict", `The path ${socket} is too long for a socket. Set TMPDIR to a shorter one.`);
  const relay = startRelay(socket, hostname, origin);
  cleanUp.defer(() => void relay.stop(true));

  const { GH_CONFIG_DIR, XDG_CONFIG_HOME, PATH } = process.env;
  const own = Bun.file(join(GH_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "gh"), "config.yml"));
  const config = parseDocument((await own.exists()) ? await own.text() : "");
  if (config.errors.length > 0) refuse("conflict", `${own.name} is not valid YAML. Mend it, or delete it.`);
  config.set("http_unix_socket", socket);
  await Bun.write(join(folder, "config.yml"), String(config));
  writeFileSync(join(folder, "git"), GIT_WITH_TRUE_ADDRESSES, { mode: 0o700 });
  return {
    GH_CONFIG_DIR: folder,
    PATH: folder + delimiter + PATH,
    // An extension of gh's may run this again, with the stand-in first on its PATH.
    REVIEWOS_GIT: process.env.REVIEWOS_GIT ?? Bun.which("git") ?? refuse("not_found", "git is not on the PATH."),
    REVIEWOS_ORIGIN: origin,
  };
}
