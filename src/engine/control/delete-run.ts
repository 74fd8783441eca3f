import { refuse } from "../../common/refusal.ts";
import { discard } from "../../forge/hide-repository.ts";
import { isFinished } from "../../protocol/states.ts";
import { type App, announce } from "../../store/app.ts";
import { announceMachinesOf } from "../records/kept-machines.ts";
import type { Run } from "../records/runs.ts";

/** Its logs and artifacts go with it. Its verdicts on its commit stay, so deleting a red run lets nothing merge. */
export function deleteRun(app: App, { id, number, repositoryId, state }: Run): void {
  if (!isFinished(state)) refuse("conflict", `Run ${number} has not finished. Cancel it first.`);
  const { db } = app;
  db.run("UPDATE repositories SET lastDeletedRun = max(lastDeletedRun, $number) WHERE id = $repositoryId", {
    number,
    repositoryId,
  });
  db.run("UPDATE checks SET jobId = NULL, url = NULL WHERE jobId IN (SELECT id FROM jobs WHERE runId = $id)", { id });
  announceMachinesOf(app, id);
  db.run("DELETE FROM kept_machines WHERE jobId IN (SELECT id FROM jobs WHERE runId = $id)", { id });
  discard(app, "runs", id);
  // These are looked up by their own repository, and have to be out of reach before the purge gets to them.
  for (const table of ["jobs", "artifacts"]) {
    db.run(`UPDATE ${table} SET repositoryId = (SELECT repositoryId FROM runs WHERE id = $id) WHERE runId = $id`, {
      id,
    });
  }
  announce(app, `repository:${repositoryId}`);
}
