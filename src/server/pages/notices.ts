// After a form has done its work, the page that it leads to says so.
import type { DoneForm } from "../../../views/viewer.ts";
import { MINUTE } from "../../common/time.ts";
import type { PageContext } from "./context.ts";

/** Where an operation's audit verb does not read well as a sentence. */
const WORDINGS: Record<string, string> = {
  "comment.hidden": "Your choice is saved.",
  "file.marked": "Your mark is saved.",
  "finding_settings.changed": "Your choice is saved.",
  "fleet.changed": "The fleet is changed.",
  "fork_run.decided": "Your decision is recorded.",
  "gate.decided": "Your decision is recorded.",
  "installation.deleted": "The app is uninstalled.",
  "installation.suspended": "Your choice is saved.",
  "issue.updated": "Your change is saved.",
  "mail_preferences.set": "Your choices are saved.",
  "push_mirror.synced": "The push has ended.",
  "push_mirror.stopped": "It is no longer pushed anywhere.",
  "mirror.synced": "The fetch has ended.",
  "notification.read": "Marked as read.",
  "pull.auto_merge_disabled": "Auto-merge is off.",
  "pull.auto_merge_enabled": "Auto-merge is on.",
  "pull.branch_deleted": "Branch deleted.",
  "pull.branch_restored": "Branch restored.",
  "pull.branch_updated": "Branch updated.",
  "pull.dequeued": "Removed from the merge queue.",
  "pull.merged": "Pull request merged.",
  "pull.opened": "Pull request opened.",
  "pull.queued": "Added to the merge queue.",
  "pull.reviewers_changed": "Reviewers updated.",
  "pull.updated": "Pull request updated.",
  "pull.updates_allowed": "Your choice is saved.",
  "release_asset.deleted": "File deleted.",
  "release_asset.uploaded": "File uploaded.",
  "run.rerun": "Started again.",
  "second_factor.begun": "Scan the code to finish.",
  "ssh_key.added": "SSH key added.",
  "ssh_key.deleted": "SSH key removed.",
  "thread.resolved": "Thread updated.",
  "watching.changed": "Your choice is saved.",
  "workflow.dispatched": "Run started.",
};

/** "Label deleted." for `label.deleted`. */
export function noticeFor(verb: string | undefined): string {
  if (!verb) return "Done.";
  return WORDINGS[verb] ?? `${verb.charAt(0).toUpperCase()}${verb.slice(1).replace(/[._]/g, " ")}.`;
}

export function leaveNotice({ app, session, url }: PageContext, location: string, done: DoneForm): void {
  if (session) app.notices.set(session, { ...done, path: new URL(location, url).pathname, until: app.now() + MINUTE });
}

/** It is shown once, and not by another page that the same session happens to load first. */
export function takeNotice({ app, session = "", url }: PageContext): DoneForm | undefined {
  const left = app.notices.find(session);
  if (left?.path !== url.pathname) return undefined;
  app.notices.forget(session);
  return left.until > app.now() ? left : undefined;
}
