// The qualifiers that only a pull request can meet.
import { botsThatWrite } from "../../../accounts/apps/installations.ts";
import { accountIdNamed } from "../../../accounts/names.ts";
import { protectionOf } from "../../protection.ts";
import { among, ofPerson, oneOfThese, type Scope, type Test } from "./scope.ts";

export function pullWhere(test: string): string {
  return `kind = 'pull' AND EXISTS (SELECT 1 FROM pulls WHERE issueId = issues.id AND ${test})`;
}

// `bindingReviews`, in SQL: the latest verdict of each reviewer who can write.
const BINDING_REVIEWS = `
  FROM reviews WHERE issueId = issues.id AND NOT isDismissed
  AND id = (SELECT max(id) FROM reviews AS theirs
            WHERE theirs.issueId = issues.id AND theirs.authorId = reviews.authorId AND verdict <> 'commented')
  AND EXISTS (
    SELECT 1 FROM accounts, repositories
    WHERE accounts.id = reviews.authorId AND repositories.id = issues.repositoryId AND NOT isDisabled AND (
      isAdmin OR accounts.id = ownerId OR accounts.kind = 'bot' AND accounts.id IN (${botsThatWrite("issues.repositoryId")})
      OR EXISTS (SELECT 1 FROM members WHERE organisationId = ownerId AND userId = accounts.id AND role = 'owner')
      OR EXISTS (SELECT 1 FROM collaborators
                 WHERE repositoryId = repositories.id AND userId = accounts.id AND role IN ('write', 'admin'))
      OR EXISTS (SELECT 1 FROM team_grants JOIN team_members USING (teamId)
                 WHERE repositoryId = repositories.id AND userId = accounts.id AND role IN ('write', 'admin'))))`;

const APPROVALS = `(SELECT count(*) ${BINDING_REVIEWS} AND verdict = 'approved')`;
const HAS_OBJECTION = `EXISTS (SELECT 1 ${BINDING_REVIEWS} AND verdict = 'changes_requested')`;

/** A rule's pattern is not something that SQL can match, so each base of an open pull request is looked up here. */
function lacksApprovals({ db, bind }: Scope): string {
  const bases = db.all<{ repositoryId: number; baseBranch: string }>(
    `SELECT DISTINCT repositoryId, baseBranch FROM issues JOIN pulls ON issueId = id
     WHERE repositoryId IN (SELECT repositoryId FROM branch_rules) AND kind = 'pull' AND state = 'open'`,
  );
  const byNumberNeeded = Map.groupBy(bases, ({ repositoryId, baseBranch }) => {
    return protectionOf(db, repositoryId, baseBranch)?.requiredApprovals ?? 0;
  });
  byNumberNeeded.delete(0);
  const tests = [...byNumberNeeded].map(([needed, those]) => {
    const keys = JSON.stringify(those.map(({ repositoryId, baseBranch }) => `${repositoryId} ${baseBranch}`));
    const isOne = pullWhere(`repositoryId || ' ' || baseBranch IN (SELECT value FROM json_each(${bind(keys)}))`);
    return `${isOne} AND ${APPROVALS} < ${bind(needed)}`;
  });
  return `state = 'open' AND (${tests.join(" OR ") || "false"})`;
}

function requested(test: string): string {
  return `state = 'open' AND ${among(`SELECT issueId FROM review_requests WHERE isPending AND (${test})`)}`;
}

function isUser(name: string): string {
  return `userId = (SELECT id FROM accounts WHERE name = ${name})`;
}

/** Only an organisation's members may learn who is in its teams. */
function isTeamOf(name: string, { actor, bind }: Scope): string {
  const user = actor.kind === "user" ? actor.user : undefined;
  const ownOrganisations = `SELECT organisationId FROM members WHERE userId = ${bind(user?.id ?? 0)}`;
  return `teamId IN (SELECT teamId FROM team_members
                     WHERE ${isUser(name)} AND (${bind(user?.isAdmin ?? 0)} OR organisationId IN (${ownOrganisations})))`;
}

export const PULL_QUALIFIERS: Record<string, Test> = {
  draft: oneOfThese({ true: pullWhere("isDraft"), false: pullWhere("NOT isDraft") }),
  base: (value, { bind }) => pullWhere(`baseBranch = ${bind(value)}`),
  // As on GitHub, the start of a name is enough.
  head: (value, { bind }) => {
    const branch = value.includes(":") ? "headOwner || ':' || headBranch" : "headBranch";
    return pullWhere(`instr(${branch}, ${bind(value)}) = 1`);
  },
  review: oneOfThese({
    none: `kind = 'pull' AND NOT EXISTS (SELECT 1 ${BINDING_REVIEWS})`,
    required: lacksApprovals,
    approved: `kind = 'pull' AND ${APPROVALS} > 0 AND NOT ${HAS_OBJECTION}`,
    changes_requested: `kind = 'pull' AND ${HAS_OBJECTION}`,
  }),
  "reviewed-by": ofPerson((name) => among(`SELECT issueId FROM reviews WHERE author = ${name} COLLATE NOCASE`)),
  "review-requested": ofPerson((name, scope) => requested(`${isUser(name)} OR ${isTeamOf(name, scope)}`)),
  "user-review-requested": ofPerson((name) => requested(isUser(name))),
  "team-review-requested": (value, { bind }) => {
    const [, organisation = "", team = ""] = /^([^/]*)\/(.*)$/s.exec(value) ?? [];
    return requested(`teamId IN (SELECT id FROM teams
                                 WHERE organisationId = ${accountIdNamed(bind(organisation))} AND name = ${bind(team)})`);
  },
};
