// Backing a data folder up, restoring it, and checking it.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { recordAudit } from "../accounts/audit.ts";
import { refuse } from "../common/refusal.ts";
import { byteSize } from "../common/sizes.ts";
import { count } from "../common/words.ts";
import { DATABASE_FILE, openApp } from "../store/app.ts";
import { CURRENT_FORMAT } from "../store/migrate.ts";
import { loadSettings } from "../store/settings.ts";
import { KEY_WARNING } from "../upkeep/archive.ts";
import { writeBackup } from "../upkeep/backup.ts";
import { type Diagnosis, examine } from "../upkeep/doctor.ts";
import { restoreBackup } from "../upkeep/restore.ts";
import { dataOption, example } from "./options.ts";
import { type JsonOption, jsonOption, print, printJson } from "./output.ts";
import { harmless, paint } from "./terminal.ts";

const COLOURS = { ok: "green", warning: "yellow", failed: "red" } as const;

type Options = JsonOption & { data: string };

export function defineUpkeep(admin: Command): void {
  const command = (usage: string, description: string, words: string): Command => {
    return admin
      .command(usage)
      .description(description)
      .addOption(dataOption())
      .addOption(jsonOption())
      .addHelpText("after", example(`admin ${words} --data /var/lib/reviewos`));
  };

  command(
    "backup <file>",
    "Write everything, the application key too, to one file. The server may be running",
    "backup today.tar",
  ).action(backUp);
  command("restore <file>", "Make a new data folder from a backup", "restore today.tar").action(restore);
  command("doctor", "Check the settings, disk, database, key, repositories and blobs", "doctor")
    .option("--full", "also read every object and blob, to find bytes that have changed")
    .action(doctor);
}

/** A misspelt --data must not be made into a new, empty instance, and that backed up or found healthy. */
function existingFolder(data: string): string {
  if (existsSync(join(data, DATABASE_FILE))) return resolve(data);
  return refuse("not_found", `${resolve(data)} is not a data folder: it has no ${DATABASE_FILE}. Check --data.`);
}

function audit(folder: string, verb: string, file: string): void {
  const app = openApp(folder);
  recordAudit(app, { verb, detail: { file: resolve(file) } });
  app.db.close();
}

async function backUp(file: string, options: Options): Promise<void> {
  const folder = existingFolder(options.data);
  const place = { folder, settings: loadSettings(folder, {}) };
  const { format, bytes, repositories, missing } = await writeBackup(place, resolve(file));
  const contents = `${byteSize(bytes)}, with ${count(repositories, "repository", "repositories")}`;
  print({ data: { file, bytes, repositories, missing }, text: `Wrote ${file}: ${contents}.\n${KEY_WARNING}` }, options);
  // Opening an older format would upgrade it, under the server that is still using it.
  if (format === CURRENT_FORMAT) audit(folder, "admin.backup", file);
  if (missing.length > 0) {
    refuse("gone", `The backup lacks what the data folder has lost: ${missing.join(", ")}. Run reviewos admin doctor.`);
  }
}

async function restore(file: string, options: Options): Promise<void> {
  const { data: folder } = options;
  const { created_at, format } = await restoreBackup(file, resolve(folder));
  if (format === CURRENT_FORMAT) audit(folder, "admin.restore", file);
  const text = `Restored ${folder} as it was at ${created_at}. Start it with: reviewos serve --data ${folder}`;
  print({ data: { folder, created_at }, text }, options);
}

async function doctor({ data, full = false, json }: Options & { full?: boolean }): Promise<void> {
  const checks: Diagnosis[] = [];
  for await (const diagnosis of examine(existingFolder(data), full)) {
    const { state, check, message } = diagnosis;
    if (!json) console.log(`${paint(COLOURS[state], state.padEnd(8))} ${check.padEnd(13)} ${harmless(message)}`);
    checks.push(diagnosis);
  }
  if (json) printJson({ checks });
  process.exitCode = checks.some(({ state }) => state === "failed") ? 1 : 0;
}
