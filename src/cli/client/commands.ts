// How a client command is declared, so that each has the same options, an example and --json.
import type { Command } from "commander";
import { ApiClient, addConnectionOptions, addServerOptions, type Connection, RepositoryClient } from "../api-client.ts";
import { example } from "../options.ts";

export type Options = Connection & { json?: boolean } & Record<string, unknown>;

/** `data` is what --json prints, and `text` what a person reads. */
export type Printed = { data: unknown; text: string };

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
      .option("--json", "print JSON")
      .addHelpText("after", example(prefix + words))
      .action(async function (this: Command) {
        const options = this.opts<Options>();
        const printed = await action(await connect(options), options, ...this.args);
        if (printed) console.log(options.json ? JSON.stringify(printed.data, null, 2) : printed.text);
      });
  };
}
