import * as v from "valibot";
import { findRepository, type Repository } from "../../forge/repositories.ts";
import { findObstacles, Obstacles, Questions } from "../../imports/github/report/obstacles.ts";
import { Name } from "../fields.ts";
import { ownerOperation } from "../operation.ts";

export const checkImport = ownerOperation({
  route: "POST /api/repos/import/check",
  summary: "Ask which actions, called workflows and runners a repository would not get here. It need not exist yet",
  ability: "owner:create-repository",
  audit: "import.checked",
  input: v.object({ owner: Name, repo: Name, ...Questions.entries }),
  output: Obstacles,
  prepare: async ({ app, owner }, { owner: _, repo, ...questions }) => {
    const planned = { id: 0, ownerId: owner.id, owner: owner.name, fullName: `${owner.name}/${repo}` } as Repository;
    // The name may lead to a repository that has another owner by now.
    const found = findRepository(app.db, owner.name, repo);
    return findObstacles(app, found?.ownerId === owner.id ? found : planned, questions);
  },
  commit: (_context, _input, obstacles) => obstacles,
});
