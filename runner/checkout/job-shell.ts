// All that touches the workspace runs on the job's machine, with its rights, its network and its own git settings.
import { MINUTE } from "../../src/common/time.ts";
import type { Machine, Variables } from "../machine/machine.ts";
import { shellQuote } from "../machine/programs.ts";
import type { Setting } from "./config-text.ts";
import { withoutProgress } from "./outages.ts";

const LONGEST_SILENCE = 10 * MINUTE;
const MOST_KEPT = 1024 * 1024;
const MOST_SHOWN = 4096;

// A script may hold credentials, and other users can read a command line but not an environment.
const RUN_SCRIPT = 'script=$CHECKOUT_SCRIPT; unset CHECKOUT_SCRIPT; eval "$script"';

/** Runs lines of `sh` until one fails, with these git settings, and returns what they printed. */
export type JobShell = (lines: string[], settings?: Setting[]) => Promise<string>;

export function jobShell(machine: Machine, env: Variables, signal: AbortSignal): JobShell {
  return async (lines, settings = []) => {
    const silent = new AbortController();
    const timer = setTimeout(() => silent.abort(), LONGEST_SILENCE);
    let output = "";
    const onOutput = async (stream: AsyncIterable<Uint8Array>): Promise<void> => {
      const decoder = new TextDecoder();
      for await (const bytes of stream) {
        output = (output + decoder.decode(bytes, { stream: true })).slice(-MOST_KEPT);
        timer.refresh();
      }
    };
    const command = {
      argv: ["sh", "-ec", RUN_SCRIPT],
      directory: "/",
      env: { ...env, ...gitVariables(env, settings), CHECKOUT_SCRIPT: lines.join("\n") },
      onOutput,
      interrupt: AbortSignal.any([signal, silent.signal]),
    };
    const status = await machine.run(command).finally(() => clearTimeout(timer));
    if (status === 0) return output.trim();
    if (silent.signal.aborted)
      throw new Error(`git was stopped after ${LONGEST_SILENCE / MINUTE} minutes without progress.`);
    throw new Error(causeFirst(withoutProgress(output).slice(-MOST_SHOWN)) || `git ended with exit status ${status}.`);
  };
}

/** The first line becomes the job's reason, and git has often said something harmless before it fails. */
function causeFirst(output: string): string {
  const [cause] = /^(?:(?:fatal|error|remote): |\[\w+\] .*\[\d{3}\]).*/m.exec(output) ?? [];
  return !cause || output.startsWith(cause) ? output : `${cause}\n\n${output}`;
}

/** One line of a script, whose words the shell takes as they are. */
export function words(...parts: string[]): string {
  return parts.map(shellQuote).join(" ");
}

function gitVariables(env: Variables, settings: Setting[]): Variables {
  // This is what `git -c` sets. Unlike GIT_CONFIG_COUNT it works with the git of an old image.
  const parameters = [env.GIT_CONFIG_PARAMETERS, ...settings.map(([key, value]) => shellQuote(`${key}=${value}`))];
  const stallLimit = process.env.GIT_HTTP_LOW_SPEED_TIME;
  return {
    GIT_CONFIG_PARAMETERS: parameters.filter(Boolean).join(" "),
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "Never",
    GIT_LFS_FORCE_PROGRESS: "1",
    ...(stallLimit && { GIT_HTTP_LOW_SPEED_TIME: stallLimit }),
  };
}
