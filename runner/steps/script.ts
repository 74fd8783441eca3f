// `run` steps.

import { basename, join, resolve } from "node:path";
import { firstLine, quote } from "../../src/common/words.ts";
import { resolveText } from "../../src/workflow/expressions/template.ts";
import type { RunStep } from "../../src/workflow/schema/steps.ts";
import { writeForJob } from "../job/job-files.ts";
import { scopeOf } from "./frame.ts";
import { runProcess } from "./process.ts";
import type { RunningStep } from "./running-step.ts";

type Shell = { command: string; extension: string; wrap?: (script: string) => string };

const POWERSHELL = {
  extension: ".ps1",
  wrap: (script: string): string => {
    const passOnStatus = "if ((Test-Path -LiteralPath variable:\\LASTEXITCODE)) { exit $LASTEXITCODE }";
    return ["$ErrorActionPreference = 'stop'", script, passOnStatus].join("\n");
  },
};

const SHELLS: Record<string, Shell> = {
  bash: { command: "bash --noprofile --norc -e -o pipefail {0}", extension: ".sh" },
  sh: { command: "sh -e {0}", extension: ".sh" },
  python: { command: "python {0}", extension: ".py" },
  pwsh: { command: `pwsh -command ". '{0}'"`, ...POWERSHELL },
  powershell: { command: `powershell -command ". '{0}'"`, ...POWERSHELL },
  cmd: { command: 'cmd /D /E:ON /V:OFF /S /C "CALL {0}"', extension: ".cmd" },
};

export async function runScript(step: RunningStep, definition: RunStep): Promise<void> {
  const { frame, log } = step;
  const scope = scopeOf(frame, step);
  const script = resolveText(definition.run, scope);
  const setting = (key: "shell" | "working-directory"): string => {
    return resolveText(definition[key], scope) || frame.defaults[key] || "";
  };
  if (frame.composite && !definition.shell) throw new Error('A run step in a composite action needs a "shell".');

  const { command, words, extension, wrap } = chooseShell(setting("shell"), frame.job.machine.hasBash);
  log.group(`Run ${firstLine(script)}`, [script.trimEnd(), `shell: ${command}`], "command");

  const directory = resolve(frame.job.folders.workspace, setting("working-directory"));
  const file = join(frame.job.folders.commandFiles, crypto.randomUUID() + extension);
  writeForJob(file, wrap?.(script) ?? script);
  await runProcess(step, { argv: words.map((word) => word.replaceAll("{0}", file)), directory });
}

function chooseShell(written: string, hasBash: boolean): Shell & { words: string[] } {
  const unnamed = hasBash ? "bash -e {0}" : "sh -e {0}";
  const command = SHELLS[written.toLowerCase()]?.command ?? (written || unnamed);
  if (!command.includes("{0}")) {
    throw new Error(`The shell ${quote(command)} does not say where the script goes: add {0}.`);
  }
  const words = (command.match(/(?:"[^"]*"|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ""));
  return { extension: "", ...SHELLS[basename(words[0] ?? "")], command, words };
}
