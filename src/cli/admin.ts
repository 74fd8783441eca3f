// Commands that work on the data folder itself, whether or not the server is running.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Command, Option } from "commander";
import * as v from "valibot";
import { createAccount, requireUser } from "../accounts/accounts.ts";
import { recordAudit } from "../accounts/audit.ts";
import { hashPassword, setPasswordHash } from "../accounts/passwords.ts";
import { ALL_SCOPES, parseScopes, SCOPES } from "../accounts/scopes.ts";
import { removeSecondFactor } from "../accounts/second-factor.ts";
import { createSignInLink } from "../accounts/sessions.ts";
import { createToken } from "../accounts/tokens.ts";
import { refuse } from "../common/refusal.ts";
import { validate } from "../common/validate.ts";
import { createRunner, replaceRunnerToken, runnerNamed } from "../fleet/runners.ts";
import { KEY_PURPOSES, rotateSigningKey } from "../secrets/signing-keys.ts";
import { type App, DATABASE_FILE, openApp } from "../store/app.ts";
import { lastServedUrl } from "../store/served-url.ts";
import { defineUpkeep } from "./admin-upkeep.ts";
import { readHidden } from "./client/input.ts";
import { dataOption, example, wholeNumber } from "./options.ts";
import { type JsonOption, jsonOption, type Printed, print } from "./output.ts";

export function define(program: Command): void {
  const admin = program.command("admin").description("Manage an instance from its own machine");

  /** A token or a link is printed alone, so that a script can capture it. */
  const command = <Options>(
    usage: string,
    act: (app: App, name: string, options: Options) => Printed | Promise<Printed>,
  ): Command => {
    return admin
      .command(usage)
      .addOption(dataOption())
      .addOption(jsonOption())
      .action(async (name: string, options: Options & JsonOption & { data: string; url?: string }) => {
        const isNew = !existsSync(join(options.data, DATABASE_FILE));
        const app = openApp(options.data, { url: options.url });
        if (isNew)
          console.error(`Made a new data folder, ${app.folder}. If your server has another, name it with --data.`);
        app.url = app.settings.url ?? lastServedUrl(app.folder) ?? app.url;
        print(await act(app, name, options), options);
        recordAudit(app, { verb: `admin.${usage.split(" ")[0]}`, detail: { name } });
        app.db.close();
      });
  };

  command("create-user <name>", addUser)
    .description("Create a user")
    .option("--admin", "make them an administrator")
    .addHelpText("after", example("admin create-user ada --admin"));

  command("create-token <user>", addToken)
    .description("Create a token for a user, and print it")
    .option("--scope <scope:level...>", `read, write or admin on one of: ${SCOPES.join(", ")}`)
    .addOption(new Option("--all-scopes", "every scope at the admin level").conflicts("scope"))
    .option("--days <n>", "expire after this many days", wholeNumber)
    .option("--label <text>", "what it is for", "command line")
    .addHelpText("after", example("admin create-token ada --scope contents:write --days 90"));

  command("sign-in-link <user>", addSignInLink)
    .description("Print a link that signs a user in once")
    .option("--url <url>", "the server's address, if it is not the one that it last served")
    .addHelpText("after", example("admin sign-in-link ada"));

  command("set-password <user>", changePassword)
    .description("Set a user's password. It is asked for, or read from standard input")
    .addHelpText("after", example("admin set-password ada < password.txt"));

  command("remove-second-factor <user>", turnOffSecondFactor)
    .description("Turn off the second factor of a user who has lost it")
    .addHelpText("after", example("admin remove-second-factor ada"));

  command("rotate-key <application|identity|steps>", rotateKey)
    .description("Replace a key. Tokens, secrets and running jobs keep working")
    .addHelpText("after", example("admin rotate-key identity"));

  command("create-runner <name>", addRunner)
    .description("Create a runner and print its token. A name that exists, and is not connected, gets a new token")
    .option("--replace", "replace the token of a connected runner too, which cuts it off")
    .addHelpText("after", example("admin create-runner linux-1"));

  defineUpkeep(admin);
}

function addUser(app: App, name: string, { admin = false }: { admin?: boolean }): Printed {
  createAccount(app, name, "user", admin);
  return {
    data: { user: name, admin },
    text: `Created ${name}. To let them in, run: reviewos admin sign-in-link ${name}`,
  };
}

type TokenOptions = { scope?: string[]; allScopes?: boolean; days?: number; label: string };

function addToken(app: App, name: string, { scope, allScopes, days, label }: TokenOptions): Printed {
  if (!scope && !allScopes) refuse("invalid", "Say what the token may do: --scope contents:write, or --all-scopes.");
  const scopes = scope ? parseScopes(scope) : ALL_SCOPES;
  const token = createToken(app, requireUser(app.db, name), { name: label, scopes, days });
  return { data: { user: name, token, scopes }, text: token };
}

function addSignInLink(app: App, name: string): Printed {
  const url = createSignInLink(app, requireUser(app.db, name));
  return { data: { user: name, url }, text: url };
}

async function changePassword(app: App, name: string): Promise<Printed> {
  const user = requireUser(app.db, name);
  setPasswordHash(app, user, await hashPassword(await readHidden(`The new password of ${name}: `)));
  return { data: { user: name }, text: `Set the password of ${name}, and signed them out everywhere.` };
}

function turnOffSecondFactor(app: App, name: string): Printed {
  removeSecondFactor(app.db, requireUser(app.db, name));
  return { data: { user: name }, text: `${name} is no longer asked for a second factor.` };
}

function rotateKey(app: App, name: string): Printed {
  const key = validate(v.picklist(["application", ...KEY_PURPOSES]), name);
  if (key === "application") {
    app.key.rotate();
    const text =
      "Replaced application.key. Back it up again: the old one opens only the backups that were made with it.";
    return { data: { key }, text };
  }
  const { id } = rotateSigningKey(app, key);
  return { data: { key, id }, text: `The ${key} key is now ${id}. The old one verifies for a day.` };
}

function addRunner(app: App, name: string, { replace }: { replace?: boolean }): Printed {
  const existing = replace ? runnerNamed(app.db, name) : undefined;
  const token = existing ? replaceRunnerToken(app, existing) : createRunner(app, name);
  return { data: { runner: name, token }, text: token };
}
