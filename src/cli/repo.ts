import type { Command } from "commander";
import { refuse } from "../common/refusal.ts";
import type { RepositorySummary } from "../operations/repositories/repository-shapes.ts";
import { type ApiClient, RepositoryClient } from "./api-client.ts";
import { type Action, serverCommands } from "./client/commands.ts";
import { credentialSettings, userGit } from "./client/git.ts";
import type { Printed } from "./output.ts";
import { defineBrowsing } from "./repo/browsing.ts";
import { pushMirror } from "./repo/push-mirror.ts";
import { quota } from "./repo/quota.ts";
import { harmless, paint, table } from "./terminal.ts";

type OneRepository = { repository: RepositorySummary };

export function define(program: Command): void {
  const repo = program.command("repo").description("Create, clone and manage repositories");
  const command = serverCommands(repo);

  command("list [owner]", "List the repositories that you can see", "list acme", list);
  command("view [owner/name]", "Show a repository. With no name, this checkout's", "view acme/shop", view);
  command("create <[owner/]name>", "Create an empty repository", "create shop --public", create)
    .option("--public", "let anybody read it")
    .option("-d, --description <text>", "what it is");
  command("clone <owner/name> [dir]", "Clone a repository, set up to use your login", "clone acme/shop", clone);
  command("fork <owner/name>", "Fork a repository", "fork acme/shop", fork)
    .option("--into <organisation>", "who owns the fork (default: you)")
    .option("--name <name>", "the fork's name");
  command(
    "watch <owner/name> [level]",
    "Hear of all, new, participating or (ignore) nothing",
    "watch acme/shop all",
    watch,
  );
  command("rename <owner/name> <new-name>", "Rename a repository", "rename acme/shop store", rename);
  command(
    "transfer <owner/name> <to>",
    "Give a repository to another owner",
    "transfer admin/shop acme --yes",
    transfer,
  )
    .option("--name <name>", "its name there")
    .option("--yes", "confirm it");
  command(
    "push-mirror <owner/name> [url]",
    "Keep a copy on another host up to date, with a token from standard input. With no address, show how it stands",
    "push-mirror acme/shop https://github.com/acme/shop.git",
    pushMirror,
  )
    .option("--username <name>", "who signs in there (default: git)")
    .option("--sync", "push now")
    .option("--stop", "stop pushing, and forget the address");
  command("quota <owner/name> [size]", "Show its use of the disk, or set its quota", "quota acme/shop 50GiB", quota);
  command("delete <owner/name>", "Delete a repository and all in it", "delete acme/shop --yes", remove).option(
    "--yes",
    "confirm it",
  );
  defineBrowsing(repo);
}

function traitsOf(repository: RepositorySummary): string {
  const traits = [
    repository.private ? "private" : "public",
    repository.fork_of && `fork of ${repository.fork_of}`,
    repository.mirror && "mirror",
    repository.archived && "archived",
  ];
  return traits.filter(Boolean).join(", ");
}

const list: Action<ApiClient> = async (client, _options, owner) => {
  const data = { repositories: await client.list<RepositorySummary>("/api/repos", "repositories", { owner }) };
  const rows = data.repositories.map((each) => {
    return [`${each.owner}/${each.name}`, paint("gray", traitsOf(each)), harmless(each.description)];
  });
  return { data, text: table(rows) || "No repositories. Create one with: reviewos repo create NAME" };
};

const view: Action<ApiClient> = async (_client, options, name) => {
  const client = await RepositoryClient.connect({ ...options, repo: name ?? process.env.REVIEWOS_REPOSITORY });
  const data = await client.get<OneRepository>("/api/repos/show");
  const { repository } = data;
  const lines = [
    `${paint("bold", `${repository.owner}/${repository.name}`)} (${traitsOf(repository)})`,
    harmless(repository.description),
    `Default branch: ${harmless(repository.default_branch)}`,
    repository.url,
    repository.ssh_url,
  ];
  return { data, text: lines.filter(Boolean).join("\n") };
};

const create: Action<ApiClient> = async (client, { public: isPublic, description }, name) => {
  const [, owner, repo] = /^(?:([^/]+)\/)?(.*)$/s.exec(name) ?? [];
  return created(await client.post<OneRepository>("/api/repos", { owner, repo, private: !isPublic, description }));
};

const fork: Action<ApiClient> = async (client, { into, name }, parent) => {
  return created(await client.repository(parent).post<OneRepository>("/api/repos/forks", { into, name }));
};

function created(data: OneRepository): Printed {
  return { data, text: `Created ${data.repository.url}` };
}

const clone: Action<ApiClient> = async (client, _options, name, given) => {
  const { repository } = await client.repository(name).get<OneRepository>("/api/repos/show");
  const path = given ?? repository.name;
  const source = `${client.url}/${repository.owner}/${repository.name}.git`;
  await userGit(["clone", ...credentialSettings(client.url), "--", source, path], client.environment);
  return { data: { repository, path }, text: `Cloned ${source} into ${path}` };
};

const rename: Action<ApiClient> = async (client, _options, from, name) => {
  return moved(from, await client.repository(from).post<OneRepository>("/api/repos/rename", { name }));
};

const transfer: Action<ApiClient> = async (client, { name, yes }, from, to) => {
  if (!yes) {
    const effects = "cancels its runs in progress, and takes away its owner's teams and secrets";
    refuse("invalid", `This gives ${from} to ${to}, ${effects}. Add --yes to do it.`);
  }
  return moved(from, await client.repository(from).post<OneRepository>("/api/repos/transfer", { to, name }));
};

function moved(from: string, data: OneRepository): Printed {
  return { data, text: `${from} is now ${data.repository.url}. The old address keeps working.` };
}

const remove: Action<ApiClient> = async (client, { yes }, name) => {
  if (!yes) refuse("invalid", `This deletes ${name} with its runs, issues and releases, for good. Add --yes to do it.`);
  return { data: await client.repository(name).post("/api/repos/delete", { confirm: name }), text: `Deleted ${name}.` };
};

/** With no level, it shows the present one. */
const watch: Action<ApiClient> = async (_client, options, name, level) => {
  const client = await RepositoryClient.connect({ ...options, repo: name });
  const path = "/api/repos/watch";
  const data = await (level ? client.post<{ level: string }>(path, { level }) : client.get<{ level: string }>(path));
  return { data, text: `You watch ${client.fullName} at the level "${data.level}".` };
};
