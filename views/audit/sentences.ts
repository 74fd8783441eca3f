// What each audit entry says after its actor's name. `{field}` is a field of its detail, or one of the links in
// subjects.ts. `[…]` is left out if a field in it was not recorded. What people typed never becomes part of a template.
import type { JsonObject } from "../../src/common/json.ts";

type Sentence = string | ((detail: JsonObject) => string);

/** The words for whichever of these values the field has, or else for `_`. */
function by(field: string, choices: Record<string, string> & { _: string }): (detail: JsonObject) => string {
  return (detail) => ownValue(choices, String(detail[field])) ?? choices._;
}

function ownValue<Value>(table: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

const HOLDER = "[ of the environment {environment}][ of {owner}][ of the pool {pool}]";

function failedSignIn(detail: JsonObject): string {
  const why = by("reason", {
    password: detail.user ? "with a wrong password" : "with a name that no user has",
    "second factor": "with the right first factor and a wrong code",
    disabled: "who is disabled",
    _: "through single sign-on",
  });
  return `failed to sign in[ as {user},] ${why(detail)}[, from {address}]${detail.tries === 1 ? "" : "[, {tries} times]"}`;
}

function userUpdated({ admin, disabled }: JsonObject): string {
  const deeds = [
    admin === true && "made {user} an administrator",
    admin === false && "made {user} an ordinary user",
    disabled === true && "disabled {user}",
    disabled === false && "enabled {user}",
  ];
  return deeds.filter(Boolean).join(" and ") || "changed {user}";
}

function repositoryUpdated({ archived, private: isPrivate, description }: JsonObject): string {
  const deeds = [
    archived === true && "archived {repository}",
    archived === false && "unarchived {repository}",
    isPrivate === true && "set {repository} to private",
    isPrivate === false && "set {repository} to public",
    description !== undefined && "saved the description of {repository}",
  ];
  return deeds.filter(Boolean).join(" and ") || "changed the settings of {repository}";
}

function gateDecided({ decision, environments }: JsonObject): string {
  const gate = environments ? "the deployment[ of {job}][ at {sha}] to {environments}" : "the gate {job}";
  return `${decision === "reject" ? "rejected" : "approved"} ${gate} in {run}`;
}

const ACCOUNTS: Record<string, Sentence> = {
  "user.signed_in": "signed in",
  "user.sign_in_failed": failedSignIn,
  "user.joined": "joined by invitation",
  "user.invited": "made an invitation to this instance[ for {email}]",
  "user.uninvited": "withdrew an invitation to this instance",
  "user.renamed": "renamed the user {user} to {name}",
  "user.updated": userUpdated,
  "email.changed": ({ email }) => (email ? "set their mail address to {email}" : "removed their mail address"),
  "password.changed": "changed their password",
  "password.reset": "chose a new password through a reset link",
  "password.reset_link_made": "made a password reset link for {user}",
  "identity.connected": "connected their account to single sign-on",
  "identity.disconnected": "disconnected their account from single sign-on",
  "second_factor.begun": "began to set up a second factor",
  "second_factor.enabled": "turned their second factor on",
  "second_factor.removed": "turned their second factor off",
  "second_factor.cleared": "turned off the second factor of {user}",
  "ssh_key.added": "added an SSH key[ named {name}]",
  "ssh_key.deleted": "deleted an SSH key[ named {name}]",
  "token.created": "created a token[ named {name}]",
  "token.revoked": "revoked a token[ named {name}]",
  "notification.read": by("older", { true: "marked their notifications as read", _: "marked a notification as read" }),
  "mail_preferences.set": "chose which notifications are mailed to them",
};

const ORGANISATIONS: Record<string, Sentence> = {
  "organisation.renamed": "renamed the organisation {organisation} to {name}",
  "organisation.created": "created the organisation {organisation}",
  "member.invited": "invited {user} to {organisation}[ with the role {role}]",
  "member.role_changed": "gave {user} the role {role} in {organisation}",
  "member.removed": "removed {user} from {organisation}",
  "invitation.withdrawn": "withdrew the invitation of {user} to {organisation}",
  "invitation.answered": by("accept", {
    false: "declined an invitation to {organisation}",
    _: "accepted an invitation to {organisation}",
  }),
  "team.created": "created the team {team} in {organisation}",
  "team.deleted": "deleted the team {team} of {organisation}",
  "team.member_added": "added {user} to the team {team} of {organisation}",
  "team.member_removed": "took {user} out of the team {team} of {organisation}",
};

const REPOSITORIES: Record<string, Sentence> = {
  "repository.created": "created the repository {repository}",
  "repository.deleted": "deleted the repository {repository}",
  "repository.forked": "forked {repository}[ into {into}][ as {name}]",
  "quota.set": "changed the quota of {repository}[ to {bytes} bytes]",
  "repository.renamed": "renamed {repository} to {name}",
  "repository.transferred": "transferred {repository} to {to}[ as {name}]",
  "repository.received": "moved {repository} here from {from}",
  "repository.updated": repositoryUpdated,
  "default_branch.changed": "made {branch} the default branch",
  "collaborator.set": "gave {user} the role {role}",
  "collaborator.removed": "took away the role of {user}",
  "team_role.set": "gave the team {team} the role {role}",
  "team_role.removed": "took away the role of the team {team}",
  "branch.protected": "saved the {protection} of {branch}[, which {bypass} may bypass]",
  "tag.protected": "saved the protection of the tags {tag}[, which {bypass} may bypass]",
  "tag.unprotected": "removed the protection of the tags {tag}",
  "protection.bypassed": "bypassed the protection of {ref}[ to merge {pull}][ with {sha}]: {reason}",
  "merge_settings.updated": "changed how pull requests are merged",
  "branch.unprotected": "removed the {protection} of {branch}",
  "files.committed": "committed changes[ on {branch}]",
  "file.committed": "committed a change[ to {path}][ on {branch}]",
  "ref.created": "created {ref}[ at {sha}]",
  "ref.updated": by("force", { true: "moved {ref}[ to {sha}] by force", _: "moved {ref}[ to {sha}]" }),
  "ref.deleted": "deleted {ref}",
  "branch.merged": "merged {head} into {base}",
  "branch.renamed": "renamed the branch {branch} to {name}",
  "fork.synced": "brought {branch} up to date with the fork's parent",
  "blob.created": "stored the content of a file[ as {sha}]",
  "tree.created": "stored a tree of files[ as {sha}]",
  "commit.created": "stored a commit[ as {sha}]",
  "tag_object.created": "wrote an annotation for the tag {tag}",
  "mirror.created": "created the mirror {repository}",
  "mirror.updated": "changed what {repository} mirrors, or how",
  "push_mirror.set": "had {repository} pushed to[ {destination}]",
  "push_mirror.synced": "pushed {repository} to its mirror",
  "push_mirror.stopped": "stopped {repository} being pushed to its mirror",
  "mirror.synced": "fetched {repository} from its source",
  "mirror.stopped": "stopped {repository} following its source",
  "import.started": "began an import into {repository}",
  "import.checked": "checked what the imported workflows need",
  "import.objects_added": "imported git objects",
  "import.lfs_object_added": "imported an LFS object",
  "import.refs_added": "imported branches and tags",
  "import.records_added": "imported issues, pull requests or settings",
  "import.image_added": "imported an attachment[ named {name}]",
  "import.author_matched": "gave what {author} wrote before an import to {user}",
  "import.organisation_added": "imported members, teams or variables[ from {source}]",
  "import.asset_added": "imported a release's file[ named {name}]",
  "release.created": by("draft", { true: "drafted the {release} {tag}", _: "published the {release} {tag}" }),
  "release.updated": by("published", {
    true: "published the {release} {tag}",
    _: "changed a {release}[ tagged {tag}]",
  }),
  "release.deleted": "deleted a {release}[ tagged {tag}]",
  "release_asset.uploaded": "added a file[ named {name}] to a {release}",
  "release_asset.updated": "renamed or relabelled a file[ named {name}] of a {release}",
  "release_asset.deleted": "deleted a file[ named {name}] of a {release}",
  "webhook.created": "added {webhook}[ to {origin}]",
  "webhook.updated": (detail) => {
    const endpoint = `${detail.moved ? ", with a new address at {origin}" : ""}${detail.rekeyed ? ", with a new secret" : ""}`;
    return `${detail.active === false ? "saved and paused" : "saved"} {webhook}${endpoint}`;
  },
  "webhook.deleted": "deleted a webhook[ named {name}][ to {origin}]",
  "webhook.pinged": "sent a ping to {webhook}",
  "webhook.redelivered": "sent a delivery of {webhook} again",
  "notification_rule.added": "added a notification rule[ for {user}]",
  "notification_rule.deleted": "deleted a notification rule",
};

const DISCUSSIONS: Record<string, Sentence> = {
  "issue.opened": "opened an issue[, {issue}][, titled {title}]",
  "issue.updated": by("state", { closed: "closed {issue}", open: "reopened {issue}", _: "edited {issue}" }),
  "label.saved": "saved the label {name}[ as {new_name}]",
  "label.deleted": "deleted the label {name}",
  "milestone.created": "created the milestone {title}",
  "milestone.updated": "changed a milestone[, {title}]",
  "milestone.deleted": "deleted a milestone[, {title}]",
  "conversation.locked": "locked the conversation of {issue}[ as {reason}]",
  "conversation.unlocked": "unlocked the conversation of {issue}",
  "comment.created": "commented on {issue}",
  "comment.hidden": "changed whether a comment is hidden[ on {issue}][, to {reason}]",
  "comment.edited": "edited a comment[ on {issue}]",
  "comment.deleted": "deleted a comment[ by {author}][ on {issue}]",
  "reaction.added": "reacted with {content} on {issue}",
  "reaction.removed": "took back a reaction on {issue}",
  "pull.opened": "opened a pull request[, {issue}][, from {head}][ into {base}]",
  "pull.updated": by("state", { closed: "closed {pull}", open: "reopened {pull}", _: "edited {pull}" }),
  "pull.reviewers_changed": "changed who is asked to review {pull}",
  "watching.changed": "changed how much they hear of {repository}",
  "pull.merged": by("automatically", { true: "merged {pull}, by auto-merge", _: "merged {pull}" }),
  "pull.auto_merge_enabled": "turned on auto-merge for {pull}",
  "pull.auto_merge_disabled": "turned off auto-merge for {pull}",
  "pull.queued": by("automatically", {
    true: "added {pull} to the merge queue, by auto-merge",
    _: "added {pull} to the merge queue",
  }),
  "pull.dequeued": "took {pull} out of the merge queue",
  "pull.branch_updated": by("method", { rebase: "rebased the branch of {pull}", _: "updated the branch of {pull}" }),
  "pull.updates_allowed": by("allow", {
    false: "stopped letting maintainers update the branch of {pull}",
    _: "let maintainers update the branch of {pull}",
  }),
  "pull.branch_restored": "restored the branch of {pull}",
  "pull.branch_deleted": "deleted the branch of {pull}",
  "review.submitted": by("verdict", {
    approved: "approved {pull}",
    changes_requested: "requested changes to {pull}",
    _: "reviewed {pull}",
  }),
  "review.dismissed": "dismissed a review of {pull}",
  "suggestions.applied": "applied suggested changes to {pull}",
  "attachment.uploaded": "attached the file {name}",
  "attachment.deleted": "deleted an attached file[, {name}]",
  "thread.started": "commented on the diff[ of {path}] in {pull}",
  "thread.resolved": by("resolved", { false: "reopened a thread of {pull}", _: "resolved a thread of {pull}" }),
  "check.reported": "reported the check {name}[ as {state}] on {sha}",
  "annotations.posted": "posted annotations on {sha}",
};

const BOTS: Record<string, Sentence> = {
  "app.created": "created the app {name} of {owner}[, which asks for {permissions}]",
  "app.updated": "changed the app {app}[, which asks for {permissions}]",
  "app.renamed": "renamed the app {app} to {name}",
  "app.deleted": "deleted the app {app}",
  "app.withdrawn": "withdrew the app {app} from {from}",
  "app_key.created": "made a private key for the app {app}[, {fingerprint}]",
  "app_key.deleted": "deleted a private key of the app {app}[, {fingerprint}]",
  "installation.saved": by("all_repositories", {
    true: "let the app {app} work on all repositories of {owner}[, with {permissions}]",
    _: "let the app {app} work on chosen repositories of {owner}[, {repositories}][, with {permissions}]",
  }),
  "installation.suspended": by("suspended", {
    false: "lifted a suspension of an app[, {app}][, on {owner}]",
    _: "suspended an app[, {app}][, on {owner}]",
  }),
  "installation.deleted": "uninstalled an app[, {app}][, from {owner}]",
  "installation_token.created": "got a token[ for {owner}][, for {repositories}][, with {permissions}]",
  "installation_token.revoked": "revoked its token[ for {owner}]",
  "deploy_key.added": by("write", {
    true: "added a deploy key that can push[, named {name}]",
    _: "added a read-only deploy key[ named {name}]",
  }),
  "deploy_key.deleted": "deleted a deploy key[ named {name}]",
};

const RUNS: Record<string, Sentence> = {
  "workflow.dispatched": "started the workflow {workflow}[ on {ref}][ as {run}]",
  "workflow.disabled": "disabled the workflow {workflow}",
  "workflow.enabled": "enabled the workflow {workflow}",
  "workflow_settings.updated": "changed how workflows are run[, with the default token {default_token}]",
  "change.tried": "tried a change[ as {run}]",
  "try.objects_added": "sent the files of a change to try",
  "event.dispatched": "sent the event {event_type}",
  "run.cancelled": "cancelled {run}",
  "run.rerun": by("scope", { failed: "re-ran what failed in {run}", _: "re-ran [the job {job} of ]{run}" }),
  "shell.opened": "opened a shell in the job {job} of {run}[, to run {command}]",
  "shell.closed": "closed a shell in {repository}",
  "run_event.sent": "sent the event {event} to {run}",
  "job.cancelled": "cancelled the job {job} of {run}",
  "gate.decided": gateDecided,
  "fork_run.decided": by("decision", { approve: "approved a fork's {run}", _: "refused a fork's {run}" }),
  "artifact.deleted": "deleted an artifact[ named {name}]",
  "run.deleted": "deleted run {number}",
  "caches.deleted": by("all", {
    true: "deleted all caches",
    _: "deleted caches[ with the key {key}][ that start with {prefix}][ of {ref}]",
  }),
  "environment.saved": "saved the environment {name}",
  "environment.deleted": "deleted the environment {name}",
  "deployment.recorded": "recorded a deployment[ of {ref}] to {environment}",
  "deployment.requested": "asked for a deployment[ of {ref}] to {environment}",
  "deployment.reported": "gave a deployment[ to {environment}] the status {state}",
  "deployment.deleted": "deleted a deployment[ of {sha}][ to {environment}]",
  "secret.set": `set the secret {name}${HOLDER}`,
  "secret.deleted": `deleted the secret {name}${HOLDER}`,
  "variable.set": `set the variable {name}${HOLDER}[ to {value}]`,
  "variable.deleted": `deleted the variable {name}${HOLDER}`,
  "template.published": "published the template {name} for {owner}",
  "template.deleted": "withdrew the template {name} of {owner}",
  "template.applied": "committed the template {name}[ to {branch}]",
  "action_policy.updated": "changed which actions {owner} may use",
  "plugin_policy.updated": "changed which plugins {owner} may use",
  "action_mirrors.refreshed": "refreshed the mirrors of actions",
  "action_tag.accepted": "accepted that the tag {tag} of the action {name} has moved",
  "coverage.reported": "reported coverage[ for {sha}]",
  "coverage.settings_changed": "changed the settings of coverage",
  "findings.reported": "reported a scanner's findings[ for {sha}]",
  "finding.dismissed": "dismissed {finding}[ as {reason}][: {comment}]",
  "finding.reopened": "reopened {finding}",
  "finding_settings.changed": "set the severity at which a new finding fails a pull request to {fail_on}",
  "analysis.deleted": by("all", {
    true: "deleted every analysis by {tool} of {ref}",
    _: "deleted an analysis[ by {tool} of {ref}]",
  }),
  "fixes.reported": "suggested fixes[ from {name}][ for {sha}]",
  "tests.reported": "reported test results[ of {suite}][ for {sha}]",
  "test.state_set": by("state", { muted: "muted {test}", skipped: "skipped {test}", _: "enabled {test}" }),
  "test_monitor.created": "added a {condition} monitor to the suite {suite}",
  "test_monitor.deleted": "deleted a test monitor",
  "test_owner.set": "gave the tests in {pattern} to {owned_by}",
  "test_owner.deleted": "removed the owner of the tests in {pattern}",
};

/** By the field `operation`. */
export const FLEET_CHANGES: Record<string, Sentence> = {
  "create-pool": "created the pool {pool}",
  "delete-pool": "deleted the pool {deleted_pool}",
  "serve-all": "opened the pool {pool} to every repository",
  "add-repository": "had the pool {pool} serve {served}",
  "remove-repository": "stopped the pool {pool} serving {served}",
  "add-maintainer": "made {user} a maintainer of the pool {pool}",
  "remove-maintainer": "removed {user} as a maintainer of the pool {pool}",
  "require-signatures": by("required", {
    false: "let the pool {pool} run unsigned steps",
    _: "required signed steps in the pool {pool}",
  }),
  "create-queue": "created the queue {queue} in the pool {pool}",
  "delete-queue": "deleted the queue {queue} of the pool {pool}",
  "pause-queue": "paused the queue {queue} of the pool {pool}[, saying {reason}]",
  "resume-queue": "resumed the queue {queue} of the pool {pool}",
  "create-token": "created a registration token[ named {name}] for the pool {pool}",
  "revoke-token": "revoked a registration token of the pool {pool}",
  "attach-plugin": "attached a plugin[ named {plugin}] to the pool {pool}",
  "detach-plugin": "detached a plugin[ named {plugin}] from the pool {pool}",
  "set-plugin-policy": "changed which plugins the pool {pool} allows",
  "create-runner": "created the runner {runner}[ in the pool {pool}]",
  "delete-runner": "removed the runner {runner}",
  "enable-runner": "enabled the runner {runner}",
  "disable-runner": "disabled the runner {runner}",
  "stop-runner": by("force", {
    true: "stopped the runner {runner} and requeued its jobs",
    _: "stopped the runner {runner}",
  }),
};

const ADMIN_COMMANDS: Record<string, Sentence> = {
  "admin.create-user": "created the user {name}",
  "admin.create-token": "created a token for {name}",
  "admin.sign-in-link": "made a sign-in link for {name}",
  "admin.set-password": "set the password of {name}",
  "admin.remove-second-factor": "turned off the second factor of {name}",
  "admin.rotate-key": "rotated the {name} key",
  "admin.create-runner": "created the runner {name}",
  "admin.backup": "made a backup[ at {file}]",
  "admin.restore": "restored a backup[ from {file}]",
};

export const SENTENCES: Record<string, Sentence> = {
  ...ACCOUNTS,
  ...ORGANISATIONS,
  ...REPOSITORIES,
  ...BOTS,
  ...DISCUSSIONS,
  ...RUNS,
  ...ADMIN_COMMANDS,
  "fleet.changed": (detail) => fill(ownValue(FLEET_CHANGES, String(detail.operation)) ?? "changed the fleet", detail),
};

function fill(sentence: Sentence, detail: JsonObject): string {
  return typeof sentence === "string" ? sentence : sentence(detail);
}

export function templateOf(verb: string, detail: JsonObject): string {
  return fill(ownValue(SENTENCES, verb) ?? "made a change", detail);
}
