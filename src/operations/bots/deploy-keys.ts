import * as v from "valibot";
import { parsePublicKey } from "../../accounts/ssh-keys.ts";
import { YesOrNo } from "../../common/fields.ts";
import { refuse } from "../../common/refusal.ts";
import { isoTime } from "../../common/time.ts";
import { authorise } from "../../forge/access.ts";
import * as keys from "../../forge/deploy-keys.ts";
import { mayChangeWorkflows } from "../../forge/workflow-changes.ts";
import { Name, Nothing, omittable, PathId, Time } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const DeployKeySummary = v.object({
  id: v.number(),
  name: v.string(),
  key: v.string(),
  fingerprint: v.string(),
  write: v.boolean(),
  added_by: v.string(),
  created_at: Time,
  last_used_at: v.nullable(Time),
});
export type DeployKeySummary = v.InferOutput<typeof DeployKeySummary>;

function summarise(key: keys.DeployKey): DeployKeySummary {
  const { id, name, publicKey, fingerprint, canWrite, addedBy, createdAt, usedAt } = key;
  return {
    id,
    name,
    key: publicKey,
    fingerprint,
    write: canWrite === 1,
    added_by: addedBy,
    created_at: isoTime(createdAt),
    last_used_at: isoTime(usedAt),
  };
}

export const listDeployKeys = repositoryOperation({
  route: "GET /api/repos/keys",
  summary: "List a repository's deploy keys",
  ability: "repository:people",
  input: Nothing,
  output: v.object({ keys: v.array(DeployKeySummary) }),
  read: ({ app, repository }) => ({ keys: keys.listDeployKeys(app.db, repository).map(summarise) }),
});

export const addDeployKey = repositoryOperation({
  route: "POST /api/repos/keys",
  summary: "Let an SSH public key fetch this one repository and, with `write`, push to it",
  ability: "repository:settings",
  requires: "repository:settings, and repository:read or with `write` repository:push",
  audit: "deploy_key.added",
  input: v.object({
    key: v.pipe(v.string(), v.maxLength(16_384)),
    name: omittable(Name),
    write: v.optional(YesOrNo, false),
  }),
  output: v.object({ key: DeployKeySummary }),
  prepare: (context, { key, write }) => {
    const { app, actor, repository } = context;
    // The key may do no more than the token that adds it.
    authorise(app.db, actor, repository, write ? "repository:push" : "repository:read");
    if (write && !mayChangeWorkflows(context)) {
      refuse("forbidden", "A key that writes can change workflows, so an app needs workflows=write to add one.");
    }
    return parsePublicKey(key.trim());
  },
  commit: (context, { name, write }, key) => {
    const added = keys.addDeployKey(context, key, { name, canWrite: write });
    context.addToAudit({ name: added.name, fingerprint: added.fingerprint, key: undefined });
    return { key: summarise(added) };
  },
});

export const deleteDeployKey = repositoryOperation({
  route: "POST /api/repos/keys/delete",
  summary: "Delete a deploy key",
  ability: "repository:settings",
  audit: "deploy_key.deleted",
  input: v.object({ key_id: PathId }),
  output: Nothing,
  commit: ({ app: { db }, repository, addToAudit }, { key_id }) => {
    const key = keys.requireDeployKey(db, repository, key_id);
    addToAudit({ name: key.name, fingerprint: key.fingerprint });
    keys.removeDeployKey(db, key);
    return {};
  },
});
