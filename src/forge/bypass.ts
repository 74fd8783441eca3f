// Who a rule does not bind. They are kept by id, so that nobody inherits the right by taking a name.

import { findAccount } from "../accounts/accounts.ts";
import { JOB_ACTOR_NAME, type Sender } from "../accounts/actor.ts";
import { botsInstalledOn } from "../accounts/apps/installations.ts";
import { findBot, isBotName } from "../accounts/bots.ts";
import { refuse } from "../common/refusal.ts";
import { quote } from "../common/words.ts";
import type { Db } from "../store/database.ts";
import { writersAmong } from "./access.ts";
import { grantedTeam } from "./grants.ts";
import type { Repository } from "./repositories.ts";

/** An app is among the `users`, by its bot. */
export type BypassList = { users: number[]; teams: number[] };

export const NO_BYPASS: BypassList = { users: [], teams: [] };

// A team that has lost its role, or stayed behind in a transfer, has no say here.
const LISTED_TEAMS = `team_grants WHERE repositoryId = $repositoryId AND role <> 'read'
                      AND team_grants.teamId IN (SELECT value FROM json_each($teams))`;

/** Never a job's token: anybody who can write can have a workflow do anything with one. */
export function mayBypass(db: Db, repositoryId: number, { users, teams }: BypassList, sender: Sender): boolean {
  if (sender.isJob) return false;
  if (users.includes(sender.id)) return true;
  const sql = `SELECT 1 FROM team_members WHERE userId = $userId AND teamId IN (SELECT teamId FROM ${LISTED_TEAMS})`;
  return teams.length > 0 && Boolean(db.get(sql, { repositoryId, userId: sender.id, teams: JSON.stringify(teams) }));
}

/** Users, then teams as `organisation/team`. */
export function namesOf(db: Db, { id, owner }: Repository, { users, teams }: BypassList): string[] {
  if (users.length + teams.length === 0) return [];
  return db.column(
    `SELECT name FROM accounts WHERE id IN (SELECT value FROM json_each($users))
     UNION ALL
     SELECT $owner || '/' || name FROM teams WHERE organisationId = (SELECT ownerId FROM repositories WHERE id = $id)
       AND id IN (SELECT value FROM json_each($teams))`,
    { id, owner, users: JSON.stringify(users), teams: JSON.stringify(teams) },
  );
}

export function resolveBypassList(db: Db, repository: Repository, names: string[]): BypassList {
  const { users = [], teams = [] } = Object.groupBy(names, (name) => (name.includes("/") ? "teams" : "users"));
  return {
    users: [...new Set(users.map((name) => writerNamed(db, repository, name.replace(/^@/, ""))))],
    teams: [...new Set(teams.map((name) => writingTeamNamed(db, repository, name.replace(/^@/, ""))))],
  };
}

function writerNamed(db: Db, repository: Repository, name: string): number {
  if (name === JOB_ACTOR_NAME) {
    refuse("invalid", "bypass: a job's token cannot, since any writer can use one. List an app, as NAME[bot].");
  }
  if (isBotName(name)) return installedBotNamed(db, repository, name);
  const user = findAccount(db, name);
  if (user?.kind === "user" && writersAmong(db, repository, [user.id]).has(user.id)) return user.id;
  return refuse("invalid", `bypass: ${quote(name)} is not a user who can write to ${repository.fullName}.`);
}

/** One that is suspended will do, or its rules could not be edited meanwhile. */
function installedBotNamed(db: Db, { id, fullName }: Repository, name: string): number {
  const bot = findBot(db, name);
  if (bot && db.column<number>(botsInstalledOn("$id"), { id }).includes(bot.id)) return bot.id;
  return refuse("invalid", `bypass: ${quote(name)} is not an app that is installed on ${fullName}.`);
}

/** Takes apps off the lists of the owner's repositories that they are no longer on, so that a return brings no old rights. */
export function dropUninstalledBots(db: Db, ownerId: number): void {
  for (const table of ["branch_rules", "tag_rules"]) {
    const listed = `json_each(${table}.rule, '$.bypass.users') AS listed`;
    const isGone = `EXISTS (SELECT 1 FROM accounts WHERE accounts.id = listed.value AND kind = 'bot')
                    AND listed.value NOT IN (${botsInstalledOn(`${table}.repositoryId`)})`;
    db.run(
      `UPDATE ${table}
       SET rule = json_set(rule, '$.bypass.users', json((SELECT json_group_array(value) FROM ${listed} WHERE NOT (${isGone}))))
       WHERE repositoryId IN (SELECT id FROM repositories WHERE ownerId = $ownerId)
         AND EXISTS (SELECT 1 FROM ${listed} WHERE ${isGone})`,
      { ownerId },
    );
  }
}

function writingTeamNamed(db: Db, repository: Repository, name: string): number {
  const team = grantedTeam(db, repository, name);
  if (team && team.role !== "read") return team.id;
  return refuse("invalid", `bypass: ${quote(name)} is not a team that can write to ${repository.fullName}.`);
}
