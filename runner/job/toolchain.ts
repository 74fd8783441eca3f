// A repository that names its tools in a pantry file gets them on the PATH of every step.
import { delimiter, join } from "node:path";
import { capture } from "../machine/machine.ts";
import type { Frame } from "../steps/running-step.ts";
import { statJobPath } from "./job-files.ts";
import type { StepLog } from "./step-log.ts";

const FILES = [
  ...["deps", "dependencies", "pkgx", "pantry"].flatMap((name) => [`${name}.yaml`, `${name}.yml`]),
  ...["pantry.json", "pantry.jsonc"],
].flatMap((name) => [name, `.${name}`]);

const NOT_INSTALLED = 99;
const ANSWER = "reviewos-path=";

// `pantry env` installs what is missing, says so on standard error, and prints shell code that extends the PATH.
const ASK = `
  command -v pantry > /dev/null || exit ${NOT_INSTALLED}
  code=$(pantry env) || { echo "$code"; exit 1; }
  eval "$code" && printf '\\n${ANSWER}%s' "$PATH"`;

export async function provideToolchain({ job, state }: Frame, log: StepLog): Promise<void> {
  const { machine, folders, cancelled } = job;
  const file = FILES.find((name) => statJobPath(job, join(folders.workspace, name)));
  if (!file) return;
  const options = { directory: folders.workspace, interrupt: cancelled };
  const { status, output } = await capture(machine, ["sh", "-c", ASK], options);
  if (status === NOT_INSTALLED) {
    return log.write(`${file} names tools for pantry, which is not installed here, so they are not provided`);
  }

  const [progress = "", path = ""] = output.split(ANSWER);
  log.group(`Tools from ${file}`, progress.trim() ? [progress.trim()] : []);
  if (status !== 0) throw new Error(`pantry could not provide the tools that ${file} names.`);
  const before = machine.inherited.PATH?.split(delimiter) ?? [];
  // Last, so that whatever a step adds through GITHUB_PATH still wins.
  state.path = [
    ...new Set([...state.path, ...path.split(delimiter).filter((folder) => folder && !before.includes(folder))]),
  ];
}
