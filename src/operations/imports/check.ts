import * as v from "valibot";
import { requireAccount } from "../../accounts/accounts.ts";
import { authoriseCreation } from "../../forge/access.ts";
import { findRepository, type Repository } from "../../forge/repositories.ts";
import { findObstacles, Obstacles, Questions } from "../../imports/github/report/obstacles.ts";
import { Name } from "../fields.ts";
import { userOperation } from "../operation.ts";

export const checkImport = userOperation({
  route: "POST /api/repos/import/check",
  summary: "Ask which actions, called workflows and runners a repository would not get here. It need not exist yet",
  scope: "contents:write",
  audit: "import.checked",
  input: v.object({ owner: Name, repo: Name, ...Questions.entries }),
  output: Obstacles,
  perform: ({ app, actor }, { owner: ownerName, repo, ...questions }) => {
    const owner = requireAccount(app.db, ownerName);
    authoriseCreation(app.db, actor, owner);
    const planned = { id: 0, ownerId: owner.id, owner: owner.name, fullName: `${owner.name}/${repo}` } as Repository;
    return findObstacles(app, findRepository(app.db, owner.name, repo) ?? planned, questions);
  },
});
