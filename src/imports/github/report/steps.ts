// Walks a job's steps in order, into its composite actions and scripts, and lists what each of them needs.

import { posix } from "node:path";
import { YamlDocument } from "../../../workflow/document.ts";
import { parseAction } from "../../../workflow/parse.ts";
import type { Path } from "../../../workflow/problem.ts";
import { parseActionReference } from "../../../workflow/references.ts";
import type { Action } from "../../../workflow/schema/action.ts";
import type { RunStep, Step, UsesStep } from "../../../workflow/schema/steps.ts";
import { type Answers, spellOutUses } from "./answers.ts";
import { isTransparent, needsOfCommand } from "./commands.ts";
import { type Files, unknown } from "./concerns.ts";
import { callsInScript } from "./javascript.ts";
import { findKnownAction, type KnownAction, needsOfKnown } from "./known-actions.ts";
import { type Bearer, bearerOf, concern, JOB_TOKEN, type Need, type Reading, VARIES } from "./needs.ts";
import { ENGINE, programsNamedIn } from "./programs.ts";
import { readAction } from "./read-action.ts";
import { type Command, commandsIn } from "./shell.ts";
import { type Locator, locatorOf } from "./survey.ts";
import { fill, fillAll, type Scope, type Values } from "./values.ts";

export type PlacedNeed = Need & { place: string };

/** `within` is the actions that the steps are inside, outermost first. */
export type Frame = Scope & { at: Locator; shell?: string; within: string[] };

const DEEPEST_NESTING = 10;
// Actions that each use the next several times multiply.
const MOST_STEPS = 5000;

// A script that looks for a program first is taken to manage without it.
const PROVIDES =
  /\b(install|add|update-alternatives|activate|venv|enable|rustup\.rs)\b|^(command -v|which|type|hash) |^(mv|cp|ln) .*\/bin\b/;
const FOR_ANOTHER_SYSTEM = /(==\s*|(?<!!\s*)(startsWith|contains)\([^,]*,\s*)'(windows|macos)/i;

export class StepReader {
  readonly needs: PlacedNeed[] = [];
  readonly #installed = new Set<string>();
  readonly #scriptsRead = new Set<string>();
  /** Whose token the checkout has left for git. */
  #gitBearer: Bearer | undefined;
  #steps = 0;

  constructor(
    private readonly files: Files,
    private readonly answers: Answers,
  ) {}

  async read(steps: Step[], path: Path, frame: Frame): Promise<void> {
    for (const [index, step] of steps.entries()) {
      const here = [...path, index];
      if ("parallel" in step) await this.read(step.parallel, [...here, "parallel"], frame);
      if (!("run" in step || "uses" in step)) continue;
      if (++this.#steps > MOST_STEPS) {
        this.#add([concern(unknown("The job has too many steps to follow.", "Try it."))], () => frame.at(here));
        return;
      }
      const own = { ...frame, env: { ...frame.env, ...fillAll(step.env, frame) } };
      const before = this.needs.length;
      await ("run" in step ? this.#readRun(step, here, own) : this.#readUses(step, here, own));
      // Which of the job's machines such a step runs on is not worked out, and the runners here are not those.
      if (FOR_ANOTHER_SYSTEM.test(step.if ?? "")) {
        this.needs.push(...this.needs.splice(before).filter(({ kind }) => kind !== "program"));
      }
    }
  }

  #add(needs: Need[], placeOf: (text?: string) => string): void {
    for (const need of needs) {
      if (need.kind !== "program" || !this.#installed.has(need.name))
        this.needs.push({ ...need, place: placeOf(need.text) });
    }
  }

  #install(words: string): void {
    for (const name of programsNamedIn(words.toLowerCase())) this.#installed.add(name);
  }

  async #readRun(step: RunStep, path: Path, frame: Frame): Promise<void> {
    const placeOf = (text?: string): string => frame.at([...path, "run"], text);
    const [shell = "bash"] = (step.shell ?? frame.shell ?? "bash").split(" ");
    const isScript = /^(python|node|ruby|perl)/.test(shell);
    const commands = commandsIn(isScript ? shell : step.run, frame.env, (text) => fill(text, frame));
    if (shell === "pwsh") this.#add([{ kind: "program", name: shell }], placeOf);
    await this.#readCommands(commands, step["working-directory"] ?? ".", frame, placeOf);
  }

  async #readCommands(
    commands: Command[],
    folder: string,
    frame: Frame,
    placeOf: (text?: string) => string,
  ): Promise<void> {
    let hasDoubted = false;
    for (const command of commands) {
      const { words, variables, text } = command;
      const stepBearer = bearerOf(variables.GH_TOKEN || variables.GITHUB_TOKEN);
      const line = words.join(" ");
      if (/^gh auth setup-git|^git .*credential\.helper/.test(line)) this.#gitBearer = stepBearer;
      if (/^git remote (set-url|add)/.test(line)) this.#gitBearer = bearerOf(line);
      const needs = needsOfCommand(command).map((need) => {
        return need.kind === "push" ? { ...need, bearer: need.bearer ?? this.#gitBearer ?? "unknown" } : need;
      });
      this.#add(needs, placeOf);
      if (PROVIDES.test(line)) this.#install(words.slice(1).join(" "));

      if (isTransparent(command) || (await this.#readScriptFile(command, folder, frame))) continue;
      const isGivenToken = [...words, ...Object.values(variables)].some((value) => value.includes(JOB_TOKEN));
      if (!isGivenToken || hasDoubted) continue;
      const isFunction = commands.some((other) => other.text.replace(/^function /, "").startsWith(`${words[0]}()`));
      if (isFunction) continue;
      hasDoubted = true;
      const program = posix.basename(words[0] ?? "").replace(VARIES, "A program");
      const fix =
        "Check that it takes its address from GITHUB_API_URL. One that sends the token to github.com is refused there.";
      this.#add(
        [
          {
            ...concern(unknown(`${program} is given the job's token, and what it does with it cannot be seen.`, fix)),
            text,
          },
        ],
        placeOf,
      );
    }
  }

  /** Follows a command that runs one of the repository's shell scripts, and says whether it was one. */
  async #readScriptFile({ words, variables }: Command, folder: string, frame: Frame): Promise<boolean> {
    const name = /^(bash|sh|source|\.)$/.test(words[0] ?? "")
      ? words.slice(1).find((word) => !word.startsWith("-"))
      : words[0];
    if (!name || !/\/|\.sh$/.test(name) || /^\/|\{/.test(name)) return false;
    const path = posix.join(folder, name);
    if (this.#scriptsRead.has(path)) return true;
    const script = /^(\/|\.\.)/.test(path) ? undefined : await this.files.read(path);
    if (!script?.trim() || !(path.endsWith(".sh") || /^#!.*\b(ba)?sh\b/.test(script))) return false;
    this.#scriptsRead.add(path);
    const placeOf = (text = ""): string =>
      `${path}:${script.slice(0, Math.max(script.indexOf(text), 0)).split("\n").length}`;
    await this.#readCommands(
      commandsIn(script, variables, () => VARIES),
      folder,
      frame,
      placeOf,
    );
    return true;
  }

  async #readUses(step: UsesStep, path: Path, frame: Frame): Promise<void> {
    const uses = spellOutUses(step.uses, frame.within.at(-1));
    const reference = parseActionReference(uses);
    if (!reference || frame.within.includes(uses) || frame.within.length > DEEPEST_NESTING) return;
    const place = frame.at([...path, "uses"]);
    const given = lowerKeys(fillAll(step.with, frame));
    if (reference.kind === "image") return this.#add(this.#needsOfContainer(uses, "images"), () => place);

    const isRemote = reference.kind === "remote";
    const by = isRemote ? posix.join(reference.owner, reference.name, reference.path) : uses;
    const name = by.toLowerCase();
    const reading = isRemote ? this.answers.readings.get(uses) : await this.#readLocal(reference.path);
    const action = reading && parseAction(reading.manifest).definition;
    const inputs = { ...defaultsOf(action, frame), ...given };
    const bearer = bearerAmong(inputs, frame.env);
    const known = isRemote ? findKnownAction(name) : undefined;
    const sent = (needs: Need[]): Need[] => needs.map((need) => ({ by, ...need, bearer: bearer ?? "job" }));

    if (name === "actions/checkout" && !given.repository?.match(/^[\w.-]+\//)) {
      this.#gitBearer =
        given["persist-credentials"] === "false" ? undefined : (bearerOf(given["ssh-key"] || given.token) ?? "job");
    }
    if (name === "actions/github-script") {
      const script = given.script ?? "";
      return this.#add(sent(callsInScript(script)), (text) => frame.at([...path, "with", "script"], text));
    }
    if (known) this.#add(sent(needsOfKnown(known, given)), () => place);
    if (action?.runs.using === "composite" && !known) {
      const manifest = posix.join(reference.path, "action.yml");
      const at = isRemote ? () => place : await this.#locatorOfLocal(manifest, reading?.manifest ?? "");
      await this.read(action.runs.steps, ["runs", "steps"], {
        env: frame.env,
        inputs,
        at,
        within: [...frame.within, uses],
      });
    } else if (isRemote || action) {
      const needs = this.#needsOfAction(by, known, action, reading?.code, bearer);
      this.#add(sent(needs), () => place);
    }
    if (/setup|install|toolchain/.test(name)) this.#install(`${name} ${given.tool ?? ""} ${given.tools ?? ""}`);
  }

  async #readLocal(folder: string): Promise<Reading | undefined> {
    return readAction(async (path) => (path.startsWith("..") ? undefined : this.files.read(path)), folder);
  }

  async #locatorOfLocal(path: string, manifest: string): Promise<Locator> {
    const isShort = (await this.files.read(path)) !== undefined;
    return locatorOf(isShort ? path : path.replace(/yml$/, "yaml"), new YamlDocument(manifest));
  }

  /** For any but a composite one. `bearer` is undefined if it is given no token. */
  #needsOfAction(
    by: string,
    known: KnownAction | undefined,
    action: Action | undefined,
    code: Reading["code"],
    bearer: Bearer | undefined,
  ): Need[] {
    const image = action?.runs.using === "docker" ? action.runs.image : undefined;
    const levelOfImage = image?.startsWith("docker://") ? "images" : "dockerfiles";
    const level = image === undefined ? known?.container : levelOfImage;
    const container = level ? this.#needsOfContainer(by, level) : [];
    const calls: Need[] = [
      ...(code?.routes ?? []).map((route): Need => ({ kind: "rest", route })),
      ...(code?.queries ?? []).map((query): Need => ({ kind: "graphql", query })),
      ...(code?.pushes && !known ? [{ kind: "push" } as const] : []),
    ].filter((need) => (bearer || need.kind === "push") && !known?.unreached?.test(JSON.stringify(need)));
    // The table knows which calls matter to an action that only installs something, or that has to go anyway.
    const possible =
      known && !known.calls ? [] : calls.map((need): Need => ({ ...need, foundIn: known ? "known code" : "code" }));
    if (known) return [...container, ...possible];

    const fix =
      "Read what it does, or try it with reviewos try. A server with an actions host reads more of it for you.";
    if (!action) return [concern(unknown(`${by} is not a well-known action, and its files could not be had.`, fix))];
    const isHidden = !code || code.isPartlyRead || calls.length === 0;
    const doubt = unknown(
      `${by} is given a token, and what it does with it cannot be seen.`,
      "Read what it does, or try it with reviewos try.",
    );
    return [...container, ...possible, ...(bearer && isHidden ? [concern(doubt)] : [])];
  }

  #needsOfContainer(by: string, level: "images" | "dockerfiles"): Need[] {
    const allowed = this.answers.container_actions;
    const engine: Need = { kind: "program", name: ENGINE };
    if (allowed === level || allowed === "dockerfiles") return [engine];
    const fix = `Set actions_containers to "${level}" on the server. See docs/containers.md.`;
    if (!allowed) return [engine, concern(unknown(`It is not known whether ${by} may run its container.`, fix))];
    return [engine, concern({ topic: "action", message: `${by} runs in a container, which is not allowed.`, fix })];
  }
}

function lowerKeys(values: Values): Values {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name.toLowerCase(), value]));
}

function defaultsOf(action: Action | undefined, scope: Scope): Values {
  const entries = Object.entries(action?.inputs ?? {}).map(([name, input]) => [name, input?.default ?? ""]);
  return lowerKeys(fillAll(Object.fromEntries(entries), scope));
}

/** Whose token an action is given for the API. */
function bearerAmong(inputs: Values, env: Values): Bearer | undefined {
  const named = Object.entries(inputs).filter(([name]) => /^((github|gh|repo)[_-]?)?(token|pat)$/.test(name));
  const values = [...named.map(([, value]) => value), env.GITHUB_TOKEN, env.GH_TOKEN];
  const bearers = values.map(bearerOf);
  const isJobs = Object.values(inputs).some((value) => value.includes(JOB_TOKEN));
  return (
    (["other", "unknown", "job"] as const).find((bearer) => bearers.includes(bearer)) ?? (isJobs ? "job" : undefined)
  );
}
