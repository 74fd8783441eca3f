import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { runtimesFolder } from "../../runner/machine/mounts.ts";
import { findSandboxSupport } from "../../runner/sandbox/find-support.ts";
import { RunnerSettings } from "../../runner/settings.ts";
import { scratchFolder } from "./shell.ts";

/** For `test.skipIf`. Says loudly why no sandbox can be made, and under REVIEWOS_FORBID_SKIPS refuses to skip. */
export async function lacksSandbox() {
  await using folder = await scratchFolder();
  const paths = { work: join(folder.path, "work"), tool_cache: join(folder.path, "tools") };
  const settings = v.parse(RunnerSettings, { url: "http://localhost", ...paths });
  for (const path of [runtimesFolder(settings), paths.tool_cache]) mkdirSync(path, { recursive: true });
  try {
    await findSandboxSupport(settings);
    return false;
  } catch (error) {
    if (process.env.REVIEWOS_FORBID_SKIPS) throw error;
    console.warn(`\nSKIPPING tests that need a sandbox, which cannot be made here. ${error.message}\n`);
    return true;
  }
}
