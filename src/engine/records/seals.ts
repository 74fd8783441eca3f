// What decides a job's execution is sealed under the application key as it is written, and checked whenever it is read
// to be acted on. So an edited row fails its run, and is never signed.
import { quote } from "../../common/words.ts";
import type { App } from "../../store/app.ts";
import type { Job } from "./jobs.ts";
import type { Run, RunInput } from "./runs.ts";
import { isIntact } from "./versions.ts";

function sealOfRun({ key }: App, run: Run, input: string): string {
  const { id, repositoryId, number, workflowName, event, ref, sha, actor, isTrusted } = run;
  const identity = JSON.stringify([id, repositoryId, number, workflowName, event, ref, sha, actor, isTrusted]);
  return key.digest("run", identity + input);
}

export function sealOfJob({ key }: App, { runId, caller, key: name, leg, source, plan, outputs }: Job): string | null {
  return plan || outputs ? key.digest("job", JSON.stringify([runId, caller, name, leg, source, plan, outputs])) : null;
}

export function storeInput(app: App, run: Run, input: RunInput): void {
  const text = JSON.stringify(input);
  const row = { runId: run.id, text, seal: sealOfRun(app, run, text) };
  app.db.run("REPLACE INTO run_inputs (runId, input, seal) VALUES ($runId, $text, $seal)", row);
}

/** What has been edited behind the server's back, if anything has. */
export function findTampering(app: App, run: Run, jobs: Job[]): string | undefined {
  const sql = "SELECT input, seal FROM run_inputs WHERE runId = $id";
  const stored = app.db.get<{ input: string; seal: string }>(sql, { id: run.id });
  if (!stored || stored.seal !== sealOfRun(app, run, stored.input)) return altered("This run's record");

  const { sources }: RunInput = JSON.parse(stored.input);
  const file = sources.find(({ version }) => !isIntact(app.db, version));
  if (file) return altered(`The stored text of ${file.path}`);
  const job = jobs.find((each) => each.seal !== sealOfJob(app, each) || (!each.plan && each.state === "queued"));
  return job && altered(`The record of the job ${quote(job.name)}`);
}

function altered(what: string): string {
  return `${what} was altered in the database after it was sealed, so nothing more of the run is handed out.`;
}
