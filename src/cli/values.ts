// `reviewos secret` and `reviewos variable`, which differ in little but whether a value is ever shown.
import { type Command, Option } from "commander";
import { refuse } from "../common/refusal.ts";
import type { VariableList } from "../operations/secrets/shapes.ts";
import { ApiClient, addConnectionOptions, RepositoryClient } from "./api-client.ts";
import { type Action, type Options, plainCommands } from "./client/commands.ts";
import { readHidden } from "./client/input.ts";
import { harmless, table } from "./terminal.ts";

type Kind = "secret" | "variable";
type Entry = Pick<VariableList["variables"][number], "name" | "level" | "updated_at"> & { value?: string };

export function define(program: Command): void {
  const secret = commandsFor(program, "secret", "Set the secrets that jobs read. A value is never shown again");
  secret("set <name>", "Set a secret from standard input", "set DEPLOY_KEY --env production < key.pem", setSecret)
    // So that a value typed after the name is refused in words that do not repeat it.
    .allowExcessArguments();

  const variable = commandsFor(program, "variable", "Set the variables that jobs read");
  variable("set <name> [value]", "Set a variable, by default from standard input", "set REGION eu-west", setVariable);
  variable("get <name>", "Print the value that reaches a job", "get REGION", getVariable);
}

/** Declares `list` and `delete`, and returns the function that declares more. */
function commandsFor(program: Command, kind: Kind, description: string): ReturnType<typeof plainCommands> {
  const declare = plainCommands(program.command(kind).description(description));
  const command: typeof declare = (...declaration) => {
    const levels = [
      new Option("-e, --env <name>", "one of the repository's environments"),
      new Option("-o, --owner <name>", "a user or an organisation, instead of the repository"),
      ...(kind === "secret" ? [new Option("--pool <name>", "a pool of runners, instead of the repository")] : []),
      new Option("--instance", "the whole instance, instead of the repository"),
    ];
    const declared = addConnectionOptions(declare(...declaration));
    for (const [index, level] of levels.entries()) {
      declared.addOption(level.conflicts(levels.slice(index + 1).map((other) => other.attributeName())));
    }
    return declared;
  };

  command("list", `List ${kind}s, each with the level that it comes from`, "list", async (_client, options) => {
    const entries = await entriesOf(kind, options);
    const rows = entries.map(({ name, value, level, updated_at }) => {
      const shown = value === undefined ? [] : [harmless(value).replaceAll("\n", "\\n")];
      return [name, ...shown, level, updated_at.slice(0, 10)];
    });
    return { data: { [`${kind}s`]: entries }, text: table(rows) || `No ${kind}s. Add one with: reviewos ${kind} set` };
  });
  command("delete <name>", `Delete a ${kind}`, "delete OLD_NAME", async (_client, options, name) => {
    const { client, path, where, words } = await levelOf(kind, options);
    return { data: await client.post(`${path}/delete`, { ...where, name }), text: `Deleted ${name} from ${words}.` };
  });
  return command;
}

type Level = { client: ApiClient; path: string; where: object; words: string };

async function levelOf(kind: Kind, options: Options): Promise<Level> {
  const { owner, pool, instance, env: environment } = options;
  if (owner || pool || instance) {
    const words = String(owner ?? (pool ? `the pool ${pool}` : "the instance"));
    return { client: await ApiClient.connect(options), path: `/api/${kind}s`, where: { owner, pool }, words };
  }
  const client = await RepositoryClient.connect(options);
  const words = environment ? `${environment} in ${client.fullName}` : client.fullName;
  return { client, path: `/api/repos/${kind}s`, where: { environment }, words };
}

async function entriesOf(kind: Kind, options: Options): Promise<Entry[]> {
  const { client, path, where } = await levelOf(kind, options);
  return (await client.get<Record<string, Entry[]>>(path, where))[`${kind}s`] ?? [];
}

const setSecret: Action<undefined> = async (_client, options, name, stray) => {
  if (stray !== undefined || name.includes("=")) {
    refuse("invalid", "A secret is read from standard input, so that it stays out of the shell's history.");
  }
  const { client, path, where, words } = await levelOf("secret", options);
  const value = await readHidden(`The value of ${name}: `);
  if (!value) refuse("invalid", "Standard input was empty, so nothing was set.");
  return { data: await client.post(path, { ...where, name, value }), text: `Set ${name} for ${words}.` };
};

const setVariable: Action<undefined> = async (_client, options, name, given) => {
  const { client, path, where, words } = await levelOf("variable", options);
  const value = given ?? (await readHidden(`The value of ${name}: `));
  const data = await client.post<{ note?: string }>(path, { ...where, name, value });
  return { data, text: `Set ${name} for ${words}. ${data.note ?? ""}`.trim() };
};

const getVariable: Action<undefined> = async (_client, options, name) => {
  const variable = (await entriesOf("variable", options)).find((each) => each.name === name.toUpperCase());
  if (!variable) refuse("not_found", `There is no variable ${name}.`);
  return { data: { variable }, text: harmless(variable.value ?? "") };
};
