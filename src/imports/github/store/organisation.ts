// An organisation's members, teams and variables.
import { type Account, accountById, requireUser } from "../../../accounts/accounts.ts";
import * as organisations from "../../../accounts/organisations.ts";
import * as teams from "../../../accounts/teams.ts";
import { refuse } from "../../../common/refusal.ts";
import { allOf, quote } from "../../../common/words.ts";
import { holder } from "../../../secrets/holders.ts";
import type { App } from "../../../store/app.ts";
import { emptyReceipt, type Organisation, type People, type Receipt } from "../records.ts";
import { importedRepositories } from "./arrivals.ts";
import { matchedUser, NOBODY, refuseSecondMatch } from "./import-context.ts";
import { Ledger } from "./ledger.ts";
import { keepRolesInStep, type RoleTable, roleHolder, teamFor } from "./roles.ts";
import { keepVariableInStep, withdrawVariableOf } from "./variables.ts";

type Arrival = { app: App; organisation: Account; importer: Account; ledger: Ledger };
type UserFor = (login: string) => Account | undefined;

export function storeOrganisation(app: App, organisation: Account, importer: Account, theirs: Organisation): Receipt {
  const ledger = new Ledger(app.db, "owner", organisation.id, emptyReceipt());
  const arrival = { app, organisation, importer, ledger };
  // Each would take away the roles that the other gave.
  if (ledger.keys("source").some((source) => source !== theirs.source)) {
    refuse("conflict", `${organisation.name} came from another organisation. Give another with --owner.`);
  }
  ledger.save("source", theirs.source, 0);
  for (const { id, source } of importedRepositories(app.db, organisation.id)) ledger.save("repository", source, id);
  rememberPeople(arrival, theirs);

  if (theirs.people) {
    const userFor: UserFor = (login) => roleHolder(app.db, ledger, login, theirs.same_names);
    storeMembers(arrival, theirs.people.members, userFor, theirs.same_names);
    storeTeams(arrival, theirs.people.teams, userFor);
  }
  if (theirs.variables) storeVariables(arrival, theirs.variables);
  return ledger.receipt;
}

/** Roles can be taken back, so a member can be named anew. Words cannot, so an author cannot be. */
function rememberPeople({ app: { db }, organisation, ledger }: Arrival, { users, authors }: Organisation): void {
  const repositories = importedRepositories(db, organisation.id).map(({ id, name }) => {
    return { name: `${organisation.name}/${name}`, ledger: new Ledger(db, "repository", id, ledger.receipt) };
  });
  /** For each user but this one who has the name's words, the repositories in which they do. */
  const otherMatches = (login: string, user: Account | undefined): { other: Account; places: string[] }[] => {
    const found = new Map<number, { other: Account; places: string[] }>();
    for (const repository of repositories) {
      const other = matchedUser(db, repository.ledger, login);
      if (other && other.id !== user?.id)
        found.getOrInsert(other.id, { other, places: [] }).places.push(repository.name);
    }
    return [...found.values()];
  };
  const userNamed = (name: string): Account | undefined => (name ? requireUser(db, name) : undefined);

  for (const [login, name] of Object.entries(authors)) {
    for (const { other, places } of otherMatches(login, userNamed(name))) refuseSecondMatch(login, other, places);
  }
  for (const [login, name] of Object.entries({ ...authors, ...users })) {
    const user = userNamed(name);
    const earlier = roleHolder(db, ledger, login, false);
    if (earlier && earlier.id !== user?.id) {
      ledger.note(`The roles of ${login} were ${earlier.name}'s, and are now ${user?.name ?? "nobody"}'s.`);
    }
    for (const { other, places } of otherMatches(login, user)) {
      ledger.note(`What ${login} writes stays ${other.name}'s in ${places.join(", ")}: a match cannot be changed.`);
    }
    ledger.save("person", login.toLowerCase(), user?.id ?? NOBODY);
  }
}

function storeMembers(arrival: Arrival, members: People["members"], userFor: UserFor, sameNames: boolean): void {
  const { app, organisation, importer, ledger } = arrival;
  const { db } = app;
  const userOf = (id: number): Account => accountById(db, id) as Account;
  const roleOf = (id: number) => organisations.memberRole(db, organisation.id, userOf(id));
  const invited = organisations.listInvitations(app, organisation).map(({ user }) => user);
  const roles = new Map<number, organisations.MemberRole>();
  const unknown: string[] = [];
  for (const { login, role } of members) {
    const user = userFor(login);
    if (!user) unknown.push(login);
    else if (user.id === importer.id) continue;
    else if (importer.isAdmin || roleOf(user.id) || ledger.has("member", user.id)) roles.set(user.id, role);
    else {
      // Only an administrator can put somebody in an organisation without asking them.
      if (!invited.includes(user.name)) organisations.invite(app, organisation, user, role, importer);
      ledger.note(`${user.name} has been invited. Once they accept, import again to put them in their teams.`);
    }
  }
  if (unknown.length > 0) {
    const how = sameNames
      ? "They have no accounts here. Create those and import again, or say who they are with --member THEIRS=OURS."
      : "Say who they are with --member THEIRS=OURS, or with --same-names if a name here means the same person.";
    ledger.note(`These members did not come: ${allOf(unknown)}. ${how}`);
  }
  // Whoever imports keeps their place, so that the organisation always has an owner.
  ledger.forget("member", importer.id);
  const table: RoleTable<organisations.MemberRole> = {
    kind: "member",
    describe: (id) => `The membership of ${userOf(id).name}`,
    get: roleOf,
    set: (id, role) => {
      if (!role) organisations.removeMember(db, organisation, userOf(id));
      else if (roleOf(id)) organisations.changeMemberRole(db, organisation, userOf(id), role);
      else db.insert("members", { organisationId: organisation.id, userId: id, role });
    },
  };
  keepRolesInStep(ledger, table, roles);
}

function storeTeams(arrival: Arrival, theirs: People["teams"], userFor: UserFor): void {
  const { app, organisation, ledger } = arrival;
  for (const { id, name, members } of theirs) {
    const team = teamFor(app.db, ledger, id);
    const namesake = teams.findTeam(app.db, organisation.id, name);
    const what = `The team ${quote(name)}`;
    // Joining the two would give each one's members the other's roles.
    if (namesake && namesake.id !== team?.id) {
      ledger.conflict(
        `${what} was made on both sides. It is left as it is here, without the source's members or roles.`,
      );
      continue;
    }
    const pair = { kind: "team", key: id, what, ours: team && { name: team.name }, theirs: { name } } as const;
    ledger.keepInStep(pair, (fields) => {
      if (team) return app.db.update("teams", { id: team.id }, fields);
      teams.createTeam(app, organisation, name);
      return teams.requireTeam(app.db, organisation.id, name).id;
    });
    const users = members.flatMap((login) => userFor(login) ?? []);
    storeTeamMembers(arrival, id, users);
  }
  const listed = new Set(theirs.map(({ id }) => String(id)));
  for (const key of ledger.keys("team").filter((each) => !listed.has(each))) storeTeamMembers(arrival, key, []);
}

function storeTeamMembers(
  { app: { db }, organisation, ledger }: Arrival,
  key: string | number,
  users: Account[],
): void {
  const team = teamFor(db, ledger, key);
  if (!team) return;
  const userOf = (id: number): Account => accountById(db, id) as Account;
  const sql = "SELECT true FROM team_members WHERE teamId = $teamId AND userId = $id";
  const table: RoleTable<number> = {
    kind: "team member",
    prefix: `${key}/`,
    describe: (id) => `The place of ${userOf(id).name} in ${quote(team.name)}`,
    get: (id) => db.column<number>(sql, { teamId: team.id, id })[0],
    set: (id, isIn) => (isIn ? teams.joinTeam : teams.leaveTeam)(db, team, userOf(id)),
  };
  const members = users.filter((user) => organisations.memberRole(db, organisation.id, user));
  keepRolesInStep(ledger, table, new Map(members.map(({ id }) => [id, 1])));
}

function storeVariables({ app, organisation, ledger }: Arrival, variables: { name: string; value: string }[]): void {
  const place = holder("owner", organisation.id);
  for (const { name, value } of variables) keepVariableInStep(app, ledger, { place, key: name, name }, value);
  for (const name of ledger.keys("variable")) {
    if (!variables.some((each) => each.name === name)) withdrawVariableOf(app, ledger, { place, key: name, name });
  }
}
