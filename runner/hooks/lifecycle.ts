// `runner-startup` and `runner-shutdown`. They have no job to fail, so a failure is only said.
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { Pairs } from "../../src/common/fields.ts";
import { messageOf } from "../../src/common/refusal.ts";
import { MINUTE } from "../../src/common/time.ts";
import { validate } from "../../src/common/validate.ts";
import { RunnerProfile } from "../../src/protocol/messages.ts";
import type { Variables } from "../machine/machine.ts";
import { exitWithin } from "../machine/programs.ts";
import type { RunnerSettings } from "../settings.ts";
import { isExecutable } from "./discovery.ts";
import { commandFor } from "./hooks.ts";

const LONGEST_HOOK = 10 * MINUTE;

/** Returns the tags that the hook wrote to $REVIEWOS_TAGS_FILE, one `key=value` to a line. */
export async function runLifecycleHook(
  { hooks, work, name, url }: RunnerSettings,
  stage: "runner-startup" | "runner-shutdown",
  say: (line: string) => void,
): Promise<Variables> {
  if (!hooks || !isExecutable(join(hooks, stage))) return {};
  const folder = await mkdtemp(join(work, "hook-"));
  try {
    const tags = join(folder, "tags");
    const output = join(folder, "output");
    await Bun.write(tags, "");
    const { REVIEWOS_TOKEN: _, ...inherited } = process.env;
    const own = { REVIEWOS_HOOK: stage, REVIEWOS_RUNNER_NAME: name, REVIEWOS_URL: url, REVIEWOS_TAGS_FILE: tags };
    // To a file, which a daemon that the hook leaves running may keep open.
    const argv = ["sh", "-c", 'exec "$@" > "$0" 2>&1', output, ...commandFor(join(hooks, stage))];
    const child = Bun.spawn(argv, {
      cwd: work,
      env: { ...inherited, ...own },
      detached: true,
    });
    const status = await exitWithin(child, LONGEST_HOOK);
    const printed = (await Bun.file(output).text()).trim();
    if (printed) say(printed);
    if (status !== 0) throw new Error(`It ended with exit status ${status}.`);
    return validate(v.pipe(Pairs, RunnerProfile.entries.tags.wrapped), await Bun.file(tags).text());
  } catch (error) {
    say(`The ${stage} hook failed, and the runner goes on. ${messageOf(error)}`);
    return {};
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
