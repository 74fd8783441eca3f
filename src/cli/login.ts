import type { Command } from "commander";
import { messageOf, refuse } from "../common/refusal.ts";
import type { showUser } from "../operations/accounts/account.ts";
import type { OutputOf } from "../operations/operation.ts";
import { ApiClient } from "./api-client.ts";
import { type Action, plainCommands } from "./client/commands.ts";
import { findWhereabouts, serverOf } from "./client/current-repository.ts";
import { readHidden } from "./client/input.ts";
import { loginsPath, readLogins, writeLogins } from "./client/logins.ts";
import { harmless, table } from "./terminal.ts";

export function define(program: Command): void {
  const command = plainCommands(program);
  command(
    "login [url]",
    "Keep a token for a server. It is asked for, or read from standard input",
    "login https://ci.example.com < token.txt",
    logIn,
  );
  command("logout [url]", "Forget a server's token. With no address, the latest login's", "logout", logOut);
  command("whoami", "Say who you are on each server, and whether its token still works", "whoami", showLogins);
  program.command("git-credential <operation>", { hidden: true }).action(answerGit);
}

/** Git's protocol for credential helpers. */
async function answerGit(operation: string): Promise<void> {
  const asked = new Map((await Bun.stdin.text()).split("\n").map((line) => line.split("=", 2) as [string, string]));
  if (operation !== "get") return;
  const url = serverOf(`${asked.get("protocol")}://${asked.get("host")}`);
  const { REVIEWOS_URL: named, REVIEWOS_TOKEN: given } = process.env;
  const { token } = await findWhereabouts({ url, token: named && serverOf(named) === url ? given : undefined });
  if (token) console.log(`username=token\npassword=${token}`);
}

async function userOf(url: string, token: string): Promise<string> {
  return (await new ApiClient(url, token).get<OutputOf<typeof showUser>>("/api/user")).user.name;
}

const logIn: Action<undefined> = async (_client, _options, address = process.env.REVIEWOS_URL ?? "") => {
  const url = address ? serverOf(address) : (await findWhereabouts({})).url;
  const token = (await readHidden(`Create a token at ${url}/settings/tokens, and paste it here: `)).trim();
  if (!token) refuse("invalid", `No token was given. Create one at ${url}/settings/tokens.`);
  const user = await userOf(url, token);
  writeLogins([{ url, user, token }, ...readLogins().filter((login) => login.url !== url)]);
  return { data: { url, user }, text: harmless(`Logged in to ${url} as ${user}. The token is in ${loginsPath()}.`) };
};

const logOut: Action<undefined> = async (_client, _options, address) => {
  const logins = readLogins();
  const login = logins.find(({ url }) => !address || url === serverOf(address));
  if (!login) refuse("not_found", `You are not logged in${address ? ` to ${serverOf(address)}` : ""}.`);
  writeLogins(logins.filter((each) => each !== login));
  const { url } = login;
  return {
    data: { url },
    text: `Logged out of ${url}. The token works until it is revoked at ${url}/settings/tokens.`,
  };
};

const showLogins: Action<undefined> = async () => {
  const checks = readLogins().map(async ({ url, user, token }) => {
    return { url, user, problem: await userOf(url, token).then(() => null, messageOf) };
  });
  const logins = await Promise.all(checks);
  if (logins.length === 0 || logins.some(({ problem }) => problem)) process.exitCode = 1;
  const rows = logins.map(({ url, user, problem }) => [url, user, problem ?? ""].map(harmless));
  return { data: { logins }, text: table(rows) || "You are not logged in. Run: reviewos login https://ci.example.com" };
};
