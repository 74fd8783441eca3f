// Who may do what in an imported repository. A name alone gives nobody a role: the importer has to say who is who.
import { type Account, accountById, findAccount } from "../../../accounts/accounts.ts";
import type { Level } from "../../../accounts/scopes.ts";
import { loadTeams, type Team } from "../../../accounts/teams.ts";
import { allOf } from "../../../common/words.ts";
import * as grants from "../../../forge/grants.ts";
import type { Db } from "../../../store/database.ts";
import type { Kind, Roles } from "../records.ts";
import type { ImportContext } from "./import-context.ts";
import type { Key, Ledger } from "./ledger.ts";

/** `ofOwner` is the organisation's ledger. With `sameNames`, a namesake here is the person, from now on. */
export function roleHolder(db: Db, ofOwner: Ledger, login: string, sameNames: boolean): Account | undefined {
  const key = login.toLowerCase();
  const chosen = ofOwner.idOf("person", key);
  if (chosen !== undefined) return accountById(db, chosen);
  const namesake = sameNames ? findAccount(db, login) : undefined;
  if (namesake?.kind !== "user") return undefined;
  ofOwner.save("person", key, namesake.id);
  return namesake;
}

/** By its id at the source. */
export function teamFor(db: Db, ofOwner: Ledger, id: Key): Team | undefined {
  return loadTeams(db, [ofOwner.idOf("team", id) ?? 0])[0];
}

/** One kind of role, held by ids here. `set` takes a role away when it is given none. */
export type RoleTable<Role> = {
  kind: Kind;
  prefix?: string;
  describe: (id: number) => string;
  get: (id: number) => Role | undefined;
  set: (id: number, role: Role | undefined) => void;
};

/** Gives the roles that the source gives, and takes back those that it gave and no longer does. */
export function keepRolesInStep<Role>(ledger: Ledger, table: RoleTable<Role>, theirs: Map<number, Role>): void {
  const { kind, prefix = "" } = table;
  const pairOf = (id: number) => {
    const role = table.get(id);
    return { kind, key: prefix + id, what: table.describe(id), ours: role === undefined ? undefined : { role } };
  };
  for (const [id, role] of theirs) {
    ledger.keepInStep({ ...pairOf(id), theirs: { role } }, (fields) => table.set(id, fields.role));
  }
  for (const key of ledger.keys(kind, prefix)) {
    const id = Number(key.slice(prefix.length));
    if (!theirs.has(id)) ledger.withdraw(pairOf(id), () => table.set(id, undefined));
  }
}

export function storeRoles(importing: ImportContext, { users, teams, same_names }: Roles): void {
  const { app, repository, ofOwner } = importing;
  const { db } = app;
  const roleIn = (table: string, column: string, id: number): Level | undefined => {
    const sql = `SELECT role FROM ${table} WHERE repositoryId = $repositoryId AND ${column} = $id`;
    return db.column<Level>(sql, { repositoryId: repository.id, id })[0];
  };

  const ofUsers = new Map<number, Level>();
  const unknown: string[] = [];
  for (const { login, role } of users) {
    const user = roleHolder(db, ofOwner, login, same_names);
    if (user) ofUsers.set(user.id, role);
    else unknown.push(login);
  }
  if (unknown.length > 0) importing.note(`Nobody here has been named as ${allOf(unknown)}, so their roles wait.`);
  const collaborators: RoleTable<Level> = {
    kind: "collaborator",
    describe: (id) => `The role of ${accountById(db, id)?.name}`,
    get: (id) => roleIn("collaborators", "userId", id),
    set: (id, role) => {
      const user = accountById(db, id) as Account;
      if (role) grants.setCollaborator(db, repository, user, role);
      else grants.removeCollaborator(db, repository, user);
    },
  };
  keepRolesInStep(importing, collaborators, ofUsers);

  const ofTeams = new Map<number, Level>();
  for (const { id, role } of teams) {
    const team = teamFor(db, ofOwner, id);
    if (team) ofTeams.set(team.id, role);
  }
  const teamRoles: RoleTable<Level> = {
    kind: "team role",
    describe: (id) => `The role of the team ${loadTeams(db, [id])[0]?.name}`,
    get: (id) => roleIn("team_grants", "teamId", id),
    set: (id, role) => {
      const [team] = loadTeams(db, [id]) as [Team];
      if (role) grants.setTeamGrant(db, repository, team, role);
      else grants.removeTeamGrant(db, repository, team);
    },
  };
  keepRolesInStep(importing, teamRoles, ofTeams);
}
