// What the `reviewos-*` helpers run, inside a job.

import { rename, rm } from "node:fs/promises";
import { basename } from "node:path";
import { type Command, Option } from "commander";
import { Client, type RetryOptions, ServerRefusal } from "../../runner/client.ts";
import type { HelperAccess } from "../../runner/job/helpers.ts";
import { refuse } from "../common/refusal.ts";
import { HOUR, MINUTE } from "../common/time.ts";
import { allOf } from "../common/words.ts";
import type { IdentityReply, JobsUploadReply, MetadataReply } from "../protocol/messages.ts";
import { defineSplit } from "./tests/split.ts";

type SetOptions = { ifValue?: string; ifAbsent?: boolean };

export function define(program: Command): void {
  const job = program.command("job", { hidden: true }).requiredOption("--access <file>");
  const withClient = <Parameters extends unknown[]>(
    action: (client: Client, ...parameters: Parameters) => Promise<void>,
  ) => {
    return async (...parameters: Parameters): Promise<void> => {
      const { url, credential }: HelperAccess = await Bun.file(job.opts().access).json();
      await action(new Client(url, credential), ...parameters).catch((error) => {
        if (error instanceof ServerRefusal) refuse("conflict", error.message);
        throw error;
      });
    };
  };

  job
    .command("upload [file]")
    .description('Add the jobs of a "jobs:" document to this run. With no file, read it from standard input')
    .action(withClient(upload));

  job.command("download <name>").description("Write an artifact of this run to ./NAME").action(withClient(download));

  defineSplit(job);
  job
    .command("oidc [audience]")
    .description('Print an identity token for this job, which needs "id-token: write"')
    .action(withClient(printIdentity));

  const meta = job.command("meta").description("Pass small values between the jobs of this run");
  meta.command("get <key>").description("Print a value. Exits 1 if there is none").action(withClient(get));
  meta
    .command("set <key> [value]")
    .description("Set a value, by default from standard input")
    .option("--if-value <value>", "only if this is the value now; exits 1 otherwise")
    .addOption(new Option("--if-absent", "only if there is no value yet; exits 1 otherwise").conflicts("ifValue"))
    .action(withClient(set));
}

function retries(limit: number = 5 * MINUTE): RetryOptions {
  return { signal: AbortSignal.timeout(limit), timeout: limit };
}

async function upload(client: Client, file?: string): Promise<void> {
  const text = await (file && file !== "-" ? Bun.file(file) : Bun.stdin).text();
  const { jobs, warnings } = await client.call<JobsUploadReply>("jobs", { id: crypto.randomUUID(), text }, retries());
  if (warnings) console.error(warnings);
  console.log(`Added ${allOf(jobs)} to the run.`);
}

/** An artifact that upload-artifact made holds several files, and becomes a folder. */
async function download(client: Client, name: string): Promise<void> {
  const target = basename(name);
  const isZip = await client.exchange("artifacts/download", { name }, retries(HOUR), async (response) => {
    await Bun.write(target, response);
    return response.headers.get("content-type") === "application/zip";
  });
  if (!isZip) return;
  const zip = `${target}.${process.pid}.zip`;
  await rename(target, zip);
  await (await import("./unzip.ts")).unzipArtifact(zip, target).finally(() => rm(zip));
}

async function printIdentity(client: Client, audience?: string): Promise<void> {
  console.log((await client.call<IdentityReply>("oidc", { audience }, retries())).value);
}

async function get(client: Client, key: string): Promise<void> {
  const { value } = await client.call<MetadataReply>("metadata", { action: "get", key }, retries());
  if (value === null) process.exitCode = 1;
  else console.log(value);
}

async function set(
  client: Client,
  key: string,
  given: string | undefined,
  { ifValue, ifAbsent }: SetOptions,
): Promise<void> {
  const value = given ?? (await Bun.stdin.text()).replace(/\n$/, "");
  await client.call("metadata", { action: "set", key, value, expected: ifAbsent ? null : ifValue }, retries());
}
