// Maintainers hear that a fork's runs wait for them: once for a pull request, and in no words of the stranger's.
import { runById } from "../engine/records/runs.ts";
import { repositoryById } from "../forge/repositories.ts";
import { usersWatching } from "../forge/watching.ts";
import type { App } from "../store/app.ts";
import type { Event } from "../store/outbox.ts";
import { closeGateCall, type Message, mayHear, tell } from "./inbox.ts";

export function tellForkRunsWait(app: App, { runId, from, to }: Event<"run.transitioned">): void {
  const { db } = app;
  const run = [from, to].includes("waiting") ? runById(db, runId) : undefined;
  const repository = run?.pullNumber ? repositoryById(db, run.repositoryId) : undefined;
  if (!run || !repository) return;
  const about = (happening: string): Message => ({
    key: `fork runs ${repository.id} ${run.pullNumber}`,
    kind: "gates",
    title: `The runs of #${run.pullNumber}, from a fork, ${happening}`,
    body: "",
    path: `/pull/${run.pullNumber}/files`,
  });
  const anyWaits = db.get(
    "SELECT 1 FROM runs WHERE repositoryId = $id AND pullNumber = $number AND awaitsApproval AND state = 'waiting'",
    { id: repository.id, number: run.pullNumber },
  );
  if (!anyWaits) {
    closeGateCall(db, about("no longer wait for approval"));
    return;
  }
  db.transaction(() => {
    for (const userId of usersWatching(db, repository, ["all", "new"])) {
      if (mayHear(db, userId, repository, "workflow:approve"))
        tell(app, repository, userId, about("wait for approval"));
    }
  });
}
