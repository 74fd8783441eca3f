import type { Command } from "commander";
import { refuse } from "../common/refusal.ts";
import type { DeployKeySummary } from "../operations/bots/deploy-keys.ts";
import { type Action, repositoryCommands } from "./client/commands.ts";
import { harmless, table } from "./terminal.ts";

const KEYS = "/api/repos/keys";

export function define(program: Command): void {
  const command = repositoryCommands(
    program.command("deploy-key").description("Let a machine use one repository over SSH"),
  );
  command("list", "List a repository's deploy keys", "list", list);
  command("add <file>", "Add a public key, which only fetches unless it may write", "add web.pub --name web", add)
    .option("--name <name>", "its name (default: the key's comment)")
    .option("--write", "let it push");
  command("delete <id>", "Delete a deploy key", "delete 3", remove);
}

function rowOf({ id, name, write, fingerprint, last_used_at }: DeployKeySummary): string[] {
  return [String(id), harmless(name), write ? "can push" : "read-only", fingerprint, last_used_at ?? "never used"];
}

const list: Action = async (client) => {
  const data = await client.get<{ keys: DeployKeySummary[] }>(KEYS);
  return { data, text: table(data.keys.map(rowOf)) || "No deploy keys. Add one with: reviewos deploy-key add FILE" };
};

const add: Action = async (client, { name, write }, file) => {
  const key = await Bun.file(file).text();
  // The server would refuse it too, but by then it would have left this machine.
  if (key.includes("PRIVATE KEY"))
    refuse("invalid", `${file} is a private key. Give the file whose name ends in .pub.`);
  const data = await client.post<{ key: DeployKeySummary }>(KEYS, { key, name, write });
  return { data, text: table([rowOf(data.key)]) };
};

const remove: Action = async (client, _options, id) => {
  return { data: await client.post(`${KEYS}/delete`, { key_id: id }), text: `Deleted key ${id}.` };
};
