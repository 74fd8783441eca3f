// Whether the runners that could take a job have a program that it runs.

import { ABILITIES } from "../../../protocol/abilities.ts";
import { IMAGE_PROGRAMS } from "../../../protocol/programs.ts";
import { type Concern, unknown } from "./concerns.ts";
import type { Equipment } from "./obstacles.ts";

/** Two things that are asked for as programs are. */
export const ENGINE = "a container engine";
export const DAEMON = "docker's own daemon";

/** Programs that come together, by the words that an installer's command or an action's name has for them. */
const FAMILIES: [names: RegExp, programs: string][] = [
  [/\b(node|nodejs|nvm|volta|corepack)\b/, "node npm npx yarn"],
  [/\b(python3?|(mini)?conda|pyenv|venv|activate)\b/, "python python3 pip pip3"],
  [/\bminiconda\b/, "conda"],
  [/\bruby\b/, "ruby gem"],
  [/\bphp\b/, "php composer"],
  [/\bgolang\b/, "go"],
  [/\b(java|(open)?jdk|graalvm)\b/, "java javac"],
  [/\bmaven\b/, "mvn"],
  [/\b(rust|rustup|toolchain)\b/, "cargo rustc rustup"],
  [/\bhaskell\b/, "ghc cabal stack"],
  [/\b(llvm|clang)\b/, "clang clang++"],
  [/\bbuild-essential\b/, "gcc g++ cc make"],
  [/\bautoconf\b/, "autoreconf"],
  [/\bxvfb\b/, "xvfb-run"],
  [/\bpostgresql\b/, "psql"],
];

/** The programs that something installs, going by its words. */
export function programsNamedIn(text: string): string[] {
  const words = new Set([...text.split(/[\s/@=]+/), ...text.split(/[^\w+]+/)]);
  const relatives = FAMILIES.flatMap(([names, programs]) => (names.test(text) ? programs.split(" ") : []));
  return [...IMAGE_PROGRAMS.filter((name) => words.has(name)), ...relatives];
}

function has({ isolation, abilities, programs }: Equipment, name: string): boolean | undefined {
  if (name === ENGINE) return abilities?.includes(ABILITIES.containers);
  if (name === DAEMON) return programs && isolation === "host" && programs.docker;
  // In a sandbox, docker is podman.
  return name === "docker" && isolation === "sandbox" ? programs?.podman : programs?.[name];
}

const FIXES: Record<string, string> = {
  [ENGINE]: "Install podman on the runners, and start them again. See docs/containers.md.",
  [DAEMON]:
    'Run the job on a runner that has docker and --isolation host. See "docker in a step" in docs/isolation.md.',
  docker: "Install podman on the runners, which is docker in a sandbox, and start them again.",
};

/** `runners` is undefined if the server does not say what they have. */
export function judgeProgram(name: string, runners: Equipment[] | undefined): Concern | undefined {
  const answers = runners?.map((runner) => has(runner, name)) ?? [undefined];
  if (answers.includes(false)) {
    const who = answers.every((answer) => answer === false)
      ? "No runner for the job has"
      : "Some runners for the job lack";
    const fix = FIXES[name] ?? "Install it on the runners and start them again, or install it in an earlier step.";
    return { topic: "program", message: `${who} ${name}, which GitHub's have.`, fix };
  }
  if (!answers.includes(undefined)) return undefined;
  const fix =
    "Look on the machine or in its image. A runner of release 0.1, an autoscaler and one with --isolation container do not say.";
  return unknown(`It is not known whether the job's runners have ${name}.`, fix);
}
