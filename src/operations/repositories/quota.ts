import * as v from "valibot";
import { Whole } from "../../common/fields.ts";
import { authorise, INSTANCE } from "../../forge/access.ts";
import { diskUseOf, quotaOf, setQuota } from "../../forge/quota.ts";
import { Nothing } from "../fields.ts";
import { repositoryOperation } from "../operation.ts";

const Quota = v.pipe(v.number(), v.description("In bytes. Zero is no limit."));

export const showQuota = repositoryOperation({
  route: "GET /api/repos/quota",
  summary: "Read how much disk a repository takes, in bytes, and how much it may",
  ability: "repository:read",
  input: Nothing,
  output: v.object({ quota: Quota, used: v.object({ git: v.number(), lfs: v.number(), releases: v.number() }) }),
  read: async (context) => ({ quota: quotaOf(context), used: await diskUseOf(context) }),
});

export const changeQuota = repositoryOperation({
  route: "POST /api/repos/quota",
  summary: "Give a repository a quota of its own, in bytes. Zero is no limit, and null the server's usual one",
  ability: "repository:settings",
  requires: "instance:manage",
  audit: "quota.set",
  input: v.object({ bytes: v.nullable(Whole) }),
  output: v.object({ quota: Quota }),
  commit: (context, { bytes }) => {
    authorise(context.app.db, context.actor, INSTANCE, "instance:manage");
    setQuota(context.app.db, context.repository, bytes);
    return { quota: quotaOf(context) };
  },
});
