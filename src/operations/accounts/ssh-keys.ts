import * as v from "valibot";
import * as keys from "../../accounts/ssh-keys.ts";
import { Positive } from "../../common/fields.ts";
import { isoTime } from "../../common/time.ts";
import { Name, Nothing, omittable, Time } from "../fields.ts";
import { userOperation } from "../operation.ts";
import { RECORD, recordField } from "../records.ts";

export const listSshKeys = userOperation({
  route: "GET /api/user/keys",
  summary: "List the caller's SSH keys",
  scope: "account:read",
  input: Nothing,
  output: v.object({
    keys: v.array(
      v.object({
        id: v.number(),
        name: v.string(),
        fingerprint: v.string(),
        created_at: Time,
        last_used_at: v.nullable(Time),
      }),
    ),
  }),
  read: ({ app, user }) => ({
    keys: keys.listSshKeys(app.db, user).map(({ id, name, fingerprint, createdAt, usedAt }) => ({
      id,
      name,
      fingerprint,
      created_at: isoTime(createdAt),
      last_used_at: isoTime(usedAt),
    })),
  }),
});

export const addSshKey = userOperation({
  route: "POST /api/user/keys",
  summary: "Add an SSH public key, which can then fetch and push as the caller",
  scope: "account:admin",
  audit: "ssh_key.added",
  input: v.object({ key: v.pipe(v.string(), v.maxLength(16_384)), name: omittable(Name) }),
  output: v.object(recordField<keys.SshKey>()),
  prepare: (_context, { key }) => keys.parsePublicKey(key.trim()),
  commit: ({ app, user }, { name }, key) => ({ [RECORD]: keys.addSshKey(app, user, key, name) }),
});

export const deleteSshKey = userOperation({
  route: "POST /api/user/keys/delete",
  summary: "Delete one of the caller's SSH keys",
  scope: "account:write",
  audit: "ssh_key.deleted",
  input: v.object({ key_id: Positive }),
  output: Nothing,
  commit: ({ app, user, addToAudit }, { key_id }) => {
    addToAudit({ name: keys.removeSshKey(app.db, user, key_id) });
    return {};
  },
});
