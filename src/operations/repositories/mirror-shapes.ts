// What a mirror that is fetched and one that is pushed to have in common.
import * as v from "valibot";
import { isoTime } from "../../common/time.ts";
import { Name, omittable, Time } from "../fields.ts";

export const REMOTE_FIELDS = {
  url: v.pipe(v.string(), v.trim(), v.maxLength(2000)),
  username: v.optional(Name, "git"),
  password: omittable(v.pipe(v.string(), v.maxLength(2000))),
};

export const RemoteSummary = v.object({
  url: v.string(),
  has_password: v.boolean(),
  synced_at: v.nullable(Time),
  failure: v.nullable(v.string()),
});
export type RemoteSummary = v.InferOutput<typeof RemoteSummary>;

type Remote = { url: string; sealedCredential: string | null; syncedAt: number | null; failure: string | null };

export function summariseRemote({ url, sealedCredential, syncedAt, failure }: Remote): RemoteSummary {
  return { url, has_password: sealedCredential !== null, synced_at: isoTime(syncedAt), failure };
}
