import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { isObject } from "../common/json.ts";
import { refuse } from "../common/refusal.ts";
import { ApiClient, addConnectionOptions, type Connection } from "./api-client.ts";
import { findWhereabouts } from "./client/current-repository.ts";
import { collectPair } from "./options.ts";
import { printJson } from "./output.ts";

const EXAMPLES = `
Under /api/repos/, owner and repo are filled in. Examples:
  reviewos api GET /api/repos/insight days=7
  echo '{"labels": ["bug"]}' | reviewos api POST /api/repos/issues title=Crash --input -`;

type Options = Connection & { input?: string };

export function define(program: Command): void {
  addConnectionOptions(program.command("api"))
    .description("Call any route of the API, and print its answer")
    .argument("<GET|POST>")
    .argument("<path>")
    .argument("[name=value...]", "its fields", collectPair)
    .option("--input <file>", "more fields, as a JSON object; - is standard input")
    .addHelpText("after", EXAMPLES)
    .action(call);
}

async function call(word: string, path: string, fields: object, options: Options): Promise<void> {
  const method = word.toUpperCase();
  if (method !== "GET" && method !== "POST") refuse("invalid", "The API has only GET and POST.");
  if (!path.startsWith("/api/")) refuse("invalid", "A path starts with /api/. The server lists them at /api/docs.");

  const { url, token, repository } = await findWhereabouts(options);
  const server = new ApiClient(url, token);
  const client = repository && path.startsWith("/api/repos/") ? server.repository(repository) : server;
  const response = await client.send(method, path, { ...(await readInput(options.input)), ...fields });
  if (response.headers.get("content-type")?.startsWith("application/json")) {
    printJson(await response.json());
  } else await pipeline(response.body ?? [], process.stdout, { end: false });
}

async function readInput(path?: string): Promise<object> {
  const text = path ? await (path === "-" ? Bun.stdin : Bun.file(path)).text() : "{}";
  const fields: unknown = await Promise.try(JSON.parse, text).catch(() => undefined);
  return isObject(fields) ? fields : refuse("invalid", "What --input names is not a JSON object.");
}
