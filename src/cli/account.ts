import type { Command } from "commander";
import type { showProfile } from "../operations/accounts/organisations.ts";
import type { renameUser } from "../operations/accounts/renaming.ts";
import type { OutputOf } from "../operations/operation.ts";
import type { ApiClient } from "./api-client.ts";
import { type Action, serverCommands } from "./client/commands.ts";

export function define(program: Command): void {
  const command = serverCommands(program.command("account").description("Manage users and organisations"));
  command("rename <name> <new-name>", "Rename a user or an organisation", "rename admin ada", rename);
}

const rename: Action<ApiClient> = async (client, _options, owner, name) => {
  const { profile } = await client.get<OutputOf<typeof showProfile>>("/api/profile", { owner });
  const data: OutputOf<typeof renameUser> = await (profile.kind === "user"
    ? client.post("/api/instance/users/rename", { user: owner, name })
    : client.post("/api/organisations/rename", { organisation: owner, name }));
  return { data, text: `${profile.name} is now ${data.url}. The old name keeps working.` };
};
