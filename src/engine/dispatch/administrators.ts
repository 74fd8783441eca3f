// Which runs count as an administrator's, for a runner whose jobs could read the server's data.

import { accountById, enabledUser } from "../../accounts/accounts.ts";
import type { Sender } from "../../accounts/actor.ts";
import { botsThatWrite } from "../../accounts/apps/installations.ts";
import { reaches } from "../../accounts/scopes.ts";
import type { JsonObject } from "../../common/json.ts";
import { userRole } from "../../forge/access.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import type { RunInput } from "../records/runs.ts";
import { isTried } from "../records/tried.ts";

/** Who set a run off, and how. */
type Origin = {
  repository: Repository;
  event: string;
  ref: string;
  payload: JsonObject;
  sender: Sender;
  isUntrusted?: boolean;
  triggeredBy?: RunInput["triggeredBy"];
};

/** With any other event, such as a comment, an administrator may set off code that somebody else has put there. */
export function isAdministrators(db: Db, origin: Origin): boolean {
  const { sender, repository, isUntrusted } = origin;
  if (isUntrusted || !enabledUser(db, sender.id)?.isAdmin) return false;
  return hasChosenCode(origin) || !hasOtherWriters(db, repository);
}

function hasChosenCode({ event, ref, payload, triggeredBy }: Origin): boolean {
  if (isTried({ ref })) return true;
  if (event === "pull_request") return payload.action === "opened" || payload.action === "synchronize";
  return event === "push" || (event === "workflow_dispatch" && !triggeredBy);
}

function hasOtherWriters(db: Db, repository: Repository): boolean {
  const sql = `${botsThatWrite("$id")} UNION ALL SELECT id FROM deploy_keys WHERE repositoryId = $id AND canWrite`;
  if (db.get(sql, { id: repository.id })) return true;
  const candidates = db.column<number>(
    `SELECT $ownerId
     UNION SELECT userId FROM members WHERE organisationId = $ownerId
     UNION SELECT userId FROM collaborators WHERE repositoryId = $id
     UNION SELECT userId FROM team_grants JOIN team_members USING (teamId) WHERE repositoryId = $id`,
    { id: repository.id, ownerId: repository.ownerId },
  );
  return candidates.some((id) => {
    const user = accountById(db, id);
    return user?.kind === "user" && !user.isAdmin && reaches(userRole(db, user, repository), "write");
  });
}
