// What the form for a new pull request starts with.
import type { Actor } from "../../accounts/actor.ts";
import { firstLine } from "../../common/words.ts";
import { readCommit } from "../../git/commits.ts";
import { branchOf } from "../../git/refs.ts";
import { readFirstText } from "../../git/trees.ts";
import type { App } from "../../store/app.ts";
import type { Db } from "../../store/database.ts";
import { knownRefs, tipOf } from "../refs.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import { type Head, writableForks } from "./proposing.ts";

const TEMPLATES = [".github/pull_request_template.md", ".github/PULL_REQUEST_TEMPLATE.md"];
const LARGEST_TEMPLATE_BYTES = 65_536;

export function proposableBranches(
  db: Db,
  actor: Actor,
  base: Repository,
): { bases: string[]; heads: string[]; forks: { name: string; default_branch: string }[] } {
  const branchesOf = (repository: Repository): string[] => {
    return [...knownRefs(db, repository).keys()].flatMap((ref) => branchOf(ref) ?? []).sort();
  };
  const bases = branchesOf(base);
  const writable = writableForks(db, actor, base);
  const ofForks = writable.flatMap((fork) => {
    return branchesOf(fork).map((branch) => `${fork.owner}:${branch}`);
  });
  const forks = writable.map(({ fullName, defaultBranch }) => ({ name: fullName, default_branch: defaultBranch }));
  return { bases, heads: [...ofForks, ...bases], forks };
}

/** The head commit's message, with the repository's template in place of its body if there is one. */
export async function suggestText(app: App, base: Repository, head?: Head): Promise<{ title: string; body: string }> {
  const commit = head && (await readCommit(gitDirectory(app, head.repository), head.sha));
  const message = commit?.message.trim() ?? "";
  const title = firstLine(message);
  return { title, body: (await readPullTemplate(app, base)) ?? message.slice(title.length).trim() };
}

export async function readPullTemplate(app: App, repository: Repository): Promise<string | undefined> {
  const tip = tipOf(app.db, repository, repository.defaultBranch);
  return tip && readFirstText(gitDirectory(app, repository), tip, TEMPLATES, LARGEST_TEMPLATE_BYTES);
}
