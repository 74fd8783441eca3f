// Who owns what a pull request changes, and whether they have approved. The base's CODEOWNERS decides, never the head's.
import { enabledUser, findAccount } from "../../accounts/accounts.ts";
import { count, oneOf } from "../../common/words.ts";
import { changedPaths } from "../../git/commits.ts";
import type { Db } from "../../store/database.ts";
import { userRole } from "../access.ts";
import { ownerMatcher, readCodeowners } from "../codeowners.ts";
import { grantedTeam } from "../grants.ts";
import type { Repository } from "../repositories.ts";
import type { Comparison, OwnedFiles, Pull } from "./pulls.ts";
import { type Reviewer, usersBehind } from "./review-requests.ts";
import { canWrite, type Review } from "./reviews.ts";

// Files times rules. Matching more would hold up the server, so every rule counts.
const MOST_COMPARISONS = 5_000_000;
const MOST_OWNERS_NAMED = 10;

/** A renamed file counts under both of its names. */
export async function findOwnedFiles(
  directory: string,
  { baseSha, forkPoint, headSha }: Pick<Comparison, "baseSha" | "forkPoint" | "headSha">,
): Promise<OwnedFiles[]> {
  const rules = await readCodeowners(directory, baseSha);
  if (rules.length === 0) return [];
  const paths = await changedPaths(directory, forkPoint, headSha);
  const ownerOf = ownerMatcher(rules);
  const owned =
    paths && paths.length * rules.length <= MOST_COMPARISONS
      ? paths.map((path) => ({ path, owner: ownerOf(path) }))
      : rules.map(({ pattern, owner }) => ({ path: pattern, owner }));
  const byOwner = Map.groupBy(owned, ({ owner }) => owner);
  return [...byOwner].flatMap(([owner, files]) => {
    return owner ? { owners: owner.split(" "), path: files[0]?.path ?? "", files: files.length } : [];
  });
}

/** Those that can write. A mail address names nobody, since anybody can give their account any address. */
export function resolveOwners(db: Db, repository: Repository, written: string[]): Reviewer[] {
  const names = new Set(written.filter((name) => name.startsWith("@")).map((name) => name.slice(1).toLowerCase()));
  return [...names].flatMap((name): Reviewer | [] => {
    if (name.includes("/")) {
      const team = grantedTeam(db, repository, name);
      return team && team.role !== "read" ? { kind: "team", id: team.id, name: team.name } : [];
    }
    const user = findAccount(db, name);
    return user?.kind === "user" && canWrite(db, repository, user.id)
      ? { kind: "user", id: user.id, name: user.name }
      : [];
  });
}

/** `approvals` are those that count, all of them by people who can write. */
export function ownerObstacles(db: Db, repository: Repository, pull: Pull, approvals: Review[]): string[] {
  if (!pull.ownedFiles) return ["Its code owners are not known yet. Open its page to have them found."];
  const approvers = approvals.map(({ authorId }) => authorId);
  const isAdministrator = (id: number): boolean => {
    const user = enabledUser(db, id);
    return user !== undefined && userRole(db, user, repository) === "admin";
  };
  return pull.ownedFiles.flatMap(({ owners, path, files }) => {
    const what = files > 1 ? `${path} and ${count(files - 1, "other file")}` : path;
    const resolved = resolveOwners(db, repository, owners);
    const people = resolved.flatMap((owner) => usersBehind(db, owner)).filter((id) => enabledUser(db, id));
    if (people.some((id) => id !== pull.authorId)) {
      if (people.some((id) => approvers.includes(id))) return [];
      const names = resolved.filter(({ kind, id }) => kind === "team" || id !== pull.authorId).map(({ name }) => name);
      return `It needs the approval of ${oneOf(names.slice(0, MOST_OWNERS_NAMED))}, for ${what}.`;
    }
    if (people.length > 0) {
      return approvers.length > 0 ? [] : `Only its author owns ${what}, so it needs the approval of somebody else.`;
    }
    // Deleting a team, or misspelling one, must not leave its files unguarded.
    if (approvers.some(isAdministrator) || (approvers.length > 0 && isAdministrator(pull.authorId))) return [];
    const named = owners.slice(0, MOST_OWNERS_NAMED).join(" ");
    return `CODEOWNERS gives ${what} to ${named}, which is nobody who can write here. It needs an administrator's approval.`;
  });
}
