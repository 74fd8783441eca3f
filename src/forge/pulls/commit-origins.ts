// Which pull requests a commit came from. Release tools write their notes from this.
import { readAncestry } from "../../git/commits.ts";
import type { App } from "../../store/app.ts";
import { tipOf } from "../refs.ts";
import { gitDirectory, type Repository } from "../repositories.ts";
import { type Pull, pullsAtCommits } from "./pulls.ts";

const MOST_COMMITS_READ = 2000;

/** By commit: those whose head or merge commit it is, and the one that brought it to the default branch. */
export async function pullsOfCommits(app: App, repository: Repository, shas: string[]): Promise<Map<string, Pull[]>> {
  const tip = tipOf(app.db, repository, repository.defaultBranch);
  const ancestry = tip ? await readAncestry(gitDirectory(app, repository), tip, MOST_COMMITS_READ) : new Map();
  const mainline: string[] = [];
  for (let sha = tip; sha && ancestry.has(sha); sha = ancestry.get(sha)?.[0]) mainline.push(sha);
  const pulls = pullsAtCommits(app.db, repository, [...shas, ...mainline]);
  const landings = landingsOn(mainline, pulls);
  const arrivals = arrivalsOn(mainline, ancestry);
  return new Map(
    shas.map((sha) => {
      const bringer = landings.get(arrivals.get(sha) ?? "");
      const isItsOwn = (pull: Pull): boolean =>
        pull.headSha === sha || (pull.mergeSha === sha && pull.mergedAt !== null);
      return [sha, pulls.filter((pull) => pull === bringer || isItsOwn(pull))];
    }),
  );
}

/** The pull request that made each commit of the line of first parents. A rebase makes several. */
function landingsOn(mainline: string[], pulls: Pull[]): Map<string, Pull> {
  const merged = new Map(pulls.filter(({ mergedAt }) => mergedAt !== null).map((pull) => [pull.mergeSha, pull]));
  const landings = new Map<string, Pull>();
  for (const [index, sha] of mainline.entries()) {
    const pull = merged.get(sha);
    if (!pull) continue;
    const made = mainline.slice(index, index + (pull.mergeMethod === "rebase" ? pull.commits : 1));
    for (const each of made) {
      if (each === pull.baseSha && each !== sha) break;
      landings.set(each, pull);
    }
  }
  return landings;
}

/** For each commit, the earliest on the line of first parents that has it. */
function arrivalsOn(mainline: string[], ancestry: Map<string, string[]>): Map<string, string> {
  const arrivals = new Map<string, string>();
  for (const arrival of mainline.toReversed()) {
    const waiting = [arrival];
    for (const sha of waiting) {
      if (arrivals.has(sha) || !ancestry.has(sha)) continue;
      arrivals.set(sha, arrival);
      waiting.push(...(ancestry.get(sha) ?? []));
    }
  }
  return arrivals;
}
