// The list of repositories decides in SQL what `can` decides of one.
import { expect, test } from "bun:test";
import fc from "fast-check";
import { MIGRATIONS } from "../../migrations/index.ts";
import { can } from "../../src/forge/access.ts";
import { readableRepositories } from "../../src/forge/readable.ts";
import { allRepositories } from "../../src/forge/repositories.ts";
import { Db } from "../../src/store/database.ts";
import { holds } from "../support/properties.ts";

const [USER, OTHER, ORGANISATION] = [1, 2, 3];

const Repository = fc.record({
  ownerId: fc.constantFrom(USER, OTHER, ORGANISATION),
  isPrivate: fc.constantFrom(true, true, false),
  forkedFrom: fc.constantFrom(0, 1, 1, 2),
  deletedParent: fc.constantFrom("none", "none", "readable", "closed"),
  grant: fc.constantFrom("none", "collaborator", "team", "another's"),
});
const Token = fc.record({
  repositoryId: fc.constantFrom(null, 1, 3),
  scopes: fc.constantFrom({}, { actions: "read" }, { actions: "write" }),
});
const Actor = fc.oneof(fc.constant({ kind: "anonymous" }), fc.record({ kind: fc.constant("job"), token: Token }), {
  weight: 6,
  arbitrary: fc.record({
    kind: fc.constant("user"),
    user: fc.constantFrom(0, 0, 0, 1).map((isAdmin) => ({ id: USER, isAdmin })),
    token: fc.option(Token, { nil: undefined, freq: 2 }),
  }),
});

function furnish(db, repositories, role) {
  for (const id of [USER, OTHER, ORGANISATION]) {
    db.insert("accounts", { id, name: `a${id}`, kind: id === ORGANISATION ? "organisation" : "user", createdAt: 0 });
  }
  db.insert("members", { organisationId: ORGANISATION, userId: USER, role });
  const teamId = db.insert("teams", { organisationId: ORGANISATION, name: "crew" });
  db.insert("team_members", { teamId, organisationId: ORGANISATION, userId: USER });
  for (const [index, { ownerId, isPrivate, forkedFrom, deletedParent, grant }] of repositories.entries()) {
    const id = index + 1;
    const forkOfId = forkedFrom > 0 && id > forkedFrom ? id - forkedFrom : null;
    const deletedParentOwnerId = deletedParent === "none" ? null : OTHER;
    db.insert("repositories", { id, ownerId, name: `r${id}`, isPrivate, forkOfId, deletedParentOwnerId, createdAt: 0 });
    if (deletedParent === "readable") db.insert("deleted_parent_readers", { repositoryId: id, userId: USER });
    if (grant === "team") db.insert("team_grants", { repositoryId: id, teamId, role: "read" });
    if (grant === "collaborator") db.insert("collaborators", { repositoryId: id, userId: USER, role: "read" });
    if (grant === "another's") db.insert("collaborators", { repositoryId: id, userId: OTHER, role: "admin" });
  }
}

test.each(["repository:see", "workflow:read"])("the two agree on %s", (ability) => {
  using db = new Db(":memory:");
  db.script(MIGRATIONS.join("\n"));
  const repositories = fc.array(Repository, { minLength: 6, maxLength: 6 });
  const agrees = (furniture, role, actor) => {
    db.script("BEGIN");
    try {
      furnish(db, furniture, role);
      const allowed = allRepositories(db).filter((repository) => can(db, actor, repository, ability));
      const listed = readableRepositories(db, actor, ability, [1, 2, 3, 4, 5, 6]);
      expect([...listed.values()]).toEqual(allowed);
    } finally {
      db.script("ROLLBACK");
    }
  };
  holds(fc.property(repositories, fc.constantFrom("member", "owner"), Actor, agrees), 1000);
});
