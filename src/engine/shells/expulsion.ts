// A shell lasts only as long as its job does, and its opener's right to be there.
import { enabledUser } from "../../accounts/accounts.ts";
import { can } from "../../forge/access.ts";
import { repositoryById } from "../../forge/repositories.ts";
import type { App } from "../../store/app.ts";
import type { OpenShell } from "../../store/process-state.ts";
import { jobById } from "../records/jobs.ts";
import { whyNotAdmitted } from "./entry.ts";
import { endShell } from "./open-shells.ts";

/** Ends the shell if it has to end, and returns why. */
export function expelIfDue(app: App, shell: OpenShell): string | undefined {
  const reason = whyExpelled(app, shell);
  if (reason) endShell(app, shell, reason);
  return reason;
}

function whyExpelled(app: App, shell: OpenShell): string | undefined {
  const job = jobById(app.db, shell.jobId);
  const repository = job && repositoryById(app.db, job.repositoryId);
  if (!job || !repository) return "The job's run has been deleted.";
  const user = enabledUser(app.db, shell.user.id);
  if (!user || !can(app.db, { kind: "user", user }, repository, "workflow:shell")) {
    return "You no longer have write access to the repository.";
  }
  return whyNotAdmitted(app, { kind: "user", user }, repository, job);
}

export function expelFromShells(app: App): void {
  for (const shell of app.shells.values()) if (shell.stage !== "ended") expelIfDue(app, shell);
}
