// Which runs count as an administrator's, for a runner whose jobs could read the server's data.
import { accountById, enabledUser } from "../../accounts/accounts.ts";
import { reaches } from "../../accounts/scopes.ts";
import { userRole } from "../../forge/access.ts";
import type { Repository } from "../../forge/repositories.ts";
import type { Db } from "../../store/database.ts";
import type { Trigger } from "./start-run.ts";

/** With any other event, such as a comment, an administrator may set off code that somebody else has put there. */
export function isAdministrators(db: Db, trigger: Trigger): boolean {
  const { sender, repository, isUntrusted } = trigger;
  if (isUntrusted || !enabledUser(db, sender.id)?.isAdmin) return false;
  return hasChosenCode(trigger) || !hasOtherWriters(db, repository);
}

function hasChosenCode({ event, payload, triggeredBy }: Trigger): boolean {
  if (event === "pull_request") return payload.action === "opened" || payload.action === "synchronize";
  return event === "push" || (event === "workflow_dispatch" && !triggeredBy);
}

function hasOtherWriters(db: Db, repository: Repository): boolean {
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
