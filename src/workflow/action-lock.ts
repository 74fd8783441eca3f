// GitHub's lock file, which fixes the commit of every action that the workflows it lists may use.
import * as v from "valibot";
import { stringify } from "yaml";
import { quote } from "../common/words.ts";
import { YamlDocument } from "./document.ts";
import { type Fault, formatProblem, MOST_PROBLEMS, type Path, type Problem } from "./problem.ts";
import { parseActionReference } from "./references.ts";
import { Amount, choice, dictionary, list, mapping, Name, type Read, Text, toFault, where } from "./schema/shapes.ts";

export const LOCK_PATH = ".github/workflows/actions.lock";
export const RELOCK = 'Run "reviewos actions lock", and commit the file.';

const VERSION = "v0.0.2";
// Keys of v0.0.1 end in the commit.
const KEY = /^([\w.-]+\/[\w.-]+)@([^:]+)(?::sha(?:1|256)-([\da-f]+))?$/i;
const COMMIT = /^(sha1-[\da-f]{40}|sha256-[\da-f]{64})$/i;

const Id = where(Amount, (id) => (Number.isInteger(id) && id > 0 ? undefined : ["$key is not an id", RELOCK]));
const Dependency = mapping({
  ref: v.optional(Name),
  tag: v.optional(Text),
  branch: v.optional(Text),
  commit: where(Text, (text) =>
    COMMIT.test(text) ? undefined : ["$key is not sha1- and 40 hexadecimal digits", RELOCK],
  ),
  owner_id: Id,
  repo_id: Id,
  uses: v.optional(list(Text), []),
});
const File = mapping({
  version: choice(["v0.0.1", VERSION]),
  workflows: v.optional(dictionary(v.nullable(list(Text), [])), {}),
  dependencies: v.optional(dictionary(Dependency), {}),
});

export type LockEntry = { ref: string; sha: string; owner_id: number; repo_id: number; uses: string[] };

/** Both are by `lockKey`. */
export type LockContents = { workflows: Map<string, string[]>; entries: Map<string, LockEntry> };

/** A locked commit, and the line of the lock file that gives it. */
export type Pin = { sha: string; line: number };

/** What binds one workflow, and the line that lists it. */
export type WorkflowLock = { line: number; pins: Record<string, Pin> };

/** An action's folder is not part of it: a repository has one commit for each ref. */
export function lockKey(repository: string, ref: string): string {
  return `${repository.toLowerCase()}@${ref}`;
}

export class ActionLock implements LockContents {
  readonly workflows = new Map<string, string[]>();
  readonly entries = new Map<string, LockEntry>();
  /** With any of these, nothing else in it may be relied on. */
  readonly errors: Problem[];

  readonly #document: YamlDocument;
  /** Each entry's key as the file spells it. */
  readonly #written = new Map<string, string>();

  constructor(text: string) {
    this.#document = new YamlDocument(text);
    const { value, problems } = this.#document;
    const result = value === undefined ? undefined : v.safeParse(File, value);
    const faults = result?.success ? this.#read(result.output) : (result?.issues ?? []).map(toFault);
    this.errors = [...problems, ...faults.slice(0, MOST_PROBLEMS).map((fault) => this.#document.locate(fault))];
  }

  /** Why a workflow with these `uses:` cannot run. Those inside its actions are known only once they are fetched. */
  problemsOf(workflow: string, uses: string[]): Problem[] {
    const keys = this.workflows.get(workflow);
    if (this.errors.length > 0 || !keys) return this.errors;
    const unlisted = [...new Set(uses.flatMap(keyOfUses))].filter((key) => !keys.includes(key));
    const faults = [
      ...unlisted.map((key) => fault(["workflows", workflow], `${workflow} uses ${key}, which is not listed for it`)),
      ...keys.flatMap((key, index) => {
        return this.entries.has(key) ? [] : fault(["workflows", workflow, index], `${key} is not under "dependencies"`);
      }),
    ];
    return faults.slice(0, MOST_PROBLEMS).map((each) => this.#document.locate(each));
  }

  /** Nothing for a workflow that is not listed. A listed action brings those that its entry says it uses. */
  lockOf(workflow: string): WorkflowLock | undefined {
    if (!this.workflows.has(workflow)) return undefined;
    const keys = new Set(this.workflows.get(workflow));
    const pins: WorkflowLock["pins"] = {};
    for (const key of keys) {
      const pin = this.pinOf(key);
      if (pin) pins[key] = pin;
      for (const nested of this.entries.get(key)?.uses ?? []) keys.add(nested);
    }
    return { line: this.#lineOf("workflows", workflow), pins };
  }

  pinOf(key: string): Pin | undefined {
    const sha = this.entries.get(key)?.sha;
    return sha ? { sha, line: this.#lineOf("dependencies", this.#written.get(key) ?? key, "commit") } : undefined;
  }

  #lineOf(...path: Path): number {
    return this.#document.locate(fault(path, "")).line;
  }

  #read({ workflows, dependencies }: Read<typeof File>): Fault[] {
    const faults: Fault[] = [];
    const readKey = (written: string, path: Path): string => {
      const [, repository, ref] = KEY.exec(written) ?? [];
      if (repository && ref) return lockKey(repository, ref);
      faults.push(fault(path, `${quote(written)} is not written as owner/name@ref`));
      return written;
    };
    for (const [path, keys] of Object.entries(workflows)) {
      this.workflows.set(
        path,
        keys.map((key, index) => readKey(key, ["workflows", path, index])),
      );
    }
    for (const [written, { commit, owner_id, repo_id, uses, ...named }] of Object.entries(dependencies)) {
      const place = ["dependencies", written];
      const key = readKey(written, place);
      const sha = commit.slice(commit.indexOf("-") + 1).toLowerCase();
      const [, , ref = "", suffix] = KEY.exec(written) ?? [];
      const claimed = [suffix, /^[\da-f]{40}$/i.exec(ref)?.[0], this.entries.get(key)?.sha];
      if (claimed.some((other) => other && other.toLowerCase() !== sha)) {
        faults.push(fault([...place, "commit"], `${key} is given two different commits`));
      }
      const nested = uses.map((each, index) => readKey(each, [...place, "uses", index]));
      this.entries.set(key, {
        ref: named.ref || named.tag || named.branch || ref,
        sha,
        owner_id,
        repo_id,
        uses: nested,
      });
      this.#written.set(key, written);
    }
    return faults;
  }
}

function fault(path: Path, message: string): Fault {
  return { rule: "lock", path, message, fix: RELOCK };
}

function keyOfUses(uses: string): string[] {
  const reference = parseActionReference(uses);
  return reference?.kind === "remote" ? [lockKey(`${reference.owner}/${reference.name}`, reference.ref)] : [];
}

export function describeLockProblems(problems: Problem[]): string {
  return problems.map((problem) => formatProblem(LOCK_PATH, problem)).join("\n\n");
}

/** In order, so that the same contents make the same file. */
export function formatActionLock({ workflows, entries }: LockContents): string {
  const sorted = <Value>(map: Map<string, Value>): [string, Value][] => [...map].sort(([a], [b]) => (a < b ? -1 : 1));
  const dependencies = sorted(entries).map(([key, { ref, sha, owner_id, repo_id, uses }]) => {
    return [
      key,
      { ref, commit: `sha1-${sha}`, owner_id, repo_id, uses: uses.length > 0 ? uses.toSorted() : undefined },
    ];
  });
  const file = {
    version: VERSION,
    workflows: Object.fromEntries(sorted(workflows).map(([path, keys]) => [path, keys.toSorted()])),
    dependencies: Object.fromEntries(dependencies),
  };
  const text = stringify(file, { indent: 4, defaultStringType: "QUOTE_SINGLE", defaultKeyType: "PLAIN", lineWidth: 0 });
  return `# Written by "reviewos actions lock". Run that to change it.\n${text}`;
}
