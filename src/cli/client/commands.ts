// How a client command is declared, so that each has the same options, an example and --json.

import type { Command } from "commander";
import { ApiClient, addConnectionOptions, addServerOptions, type Connection, RepositoryClient } from "../api-client.ts";
import { example } from "../options.ts";
import { type JsonOption, jsonOption, type Printed, print } from "../output.ts";

export type Options = Connection & JsonOption & Record<string, unknown>;

export type Action<Client = RepositoryClient> = (
  client: Client,
  options: Options,
  ...words: string[]
) => Promise<Printed | undefined>;

export type Declare<Client> = (usage: string, description: string, example: string, action: Action<Client>) => Command;

/** Commands that connect to nothing, or by themselves. */
export function plainCommands(parent: Command): Declare<undefined> {
  return commandsOf(parent, async () => undefined);
}

export function serverCommands(parent: Command): Declare<ApiClient> {
  return (...declaration) => addServerOptions(commandsOf(parent, ApiClient.connect)(...declaration));
}

export function repositoryCommands(parent: Command): Declare<RepositoryClient> {
  return (...declaration) => addConnectionOptions(commandsOf(parent, RepositoryClient.connect)(...declaration));
}

function commandsOf<Client>(parent: Command, connect: (options: Options) => Promise<Client>): Declare<Client> {
  const prefix = parent.parent ? `${parent.name()} ` : "";
  return (usage, description, words, action) => {
    return parent
      .command(usage)
      .description(description)
      .addOption(jsonOption())
      .addHelpText("after", example(prefix + words))
      .action(async function (this: Command) {
        const options = this.opts<Options>();
        const printed = await action(await connect(options), options, ...this.args);
        if (printed) print(printed, options);
      });
  };
}
