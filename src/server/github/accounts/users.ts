import { JOB_ACTOR_NAME } from "../../../accounts/actor.ts";
import { refuse } from "../../../common/refusal.ts";
import { githubKey, githubProfile } from "../../../github/accounts.ts";
import type { Profile } from "../../../operations/accounts/queries.ts";
import * as accounts from "../../../operations/accounts/queries.ts";
import { addSshKey, deleteSshKey } from "../../../operations/accounts/ssh-keys.ts";
import { RECORD } from "../../../operations/records.ts";
import { conflictAs, created, type TopLevelEndpoints } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";

/** It has no account, but it is the author of what jobs write, and actions look it up to sign their commits. */
const JOBS: Profile = {
  id: 0,
  name: JOB_ACTOR_NAME,
  kind: "user",
  isAdmin: 0,
  isDisabled: 0,
  createdAt: 0,
  publicRepositories: 0,
};

export const USER_ENDPOINTS: TopLevelEndpoints = {
  "GET /user": async ({ app, call }) => {
    const profile = await call(accounts.queryOwnProfile, {});
    return { ...githubProfile(app.url, profile), site_admin: profile.isAdmin === 1 };
  },
  "GET /users/{name}": async ({ app, call, params: { name = "" } }) => {
    return githubProfile(app.url, name === JOBS.name ? JOBS : await call(accounts.queryProfile, { name }));
  },

  "GET /user/emails": async (context) => {
    const { email, noReply } = await context.call(accounts.queryOwnEmails, {});
    return wholeListResponse(context, email ? [email, noReply] : [noReply], (address) => {
      const primary = address === (email ?? noReply);
      // Nobody has to prove that an address is theirs.
      return { email: address, primary, verified: address === noReply, visibility: primary ? "private" : null };
    });
  },

  "GET /user/keys": async (context) => {
    const keys = await context.call(accounts.queryOwnKeys, {});
    return wholeListResponse(context, keys, (key) => githubKey(context.app.url, key));
  },
  "POST /user/keys": async ({ app, forward, body }) => {
    const added = await forward(addSshKey, { key: body.key, name: body.title }).catch(conflictAs(422));
    return created(githubKey(app.url, added[RECORD]));
  },
  "GET /user/keys/{key}": async ({ app, call, params }) => {
    const key = (await call(accounts.queryOwnKeys, {})).find(({ id }) => String(id) === params.key);
    return githubKey(app.url, key ?? refuse("not_found", "You have no such key."));
  },
  "DELETE /user/keys/{key}": async ({ forward, params }) => void (await forward(deleteSshKey, { key_id: params.key })),
};
