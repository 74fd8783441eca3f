import { isBotName } from "../../../accounts/bots.ts";
import { refuse } from "../../../common/refusal.ts";
import { githubKey, githubProfile } from "../../../github/accounts.ts";
import type { Profile } from "../../../operations/accounts/queries.ts";
import * as accounts from "../../../operations/accounts/queries.ts";
import { addSshKey, deleteSshKey } from "../../../operations/accounts/ssh-keys.ts";
import { showBot } from "../../../operations/bots/apps.ts";
import type { OutputOf } from "../../../operations/operation.ts";
import { RECORD } from "../../../operations/records.ts";
import { conflictAs, created, type TopLevelEndpoints } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";

/** Actions look a bot up to sign their commits as it. */
function profileOfBot({ bot: { id, name, created_at } }: OutputOf<typeof showBot>): Profile {
  return {
    id,
    name,
    kind: "user",
    isAdmin: 0,
    isDisabled: 0,
    createdAt: Date.parse(created_at),
    publicRepositories: 0,
  };
}

export const USER_ENDPOINTS: TopLevelEndpoints = {
  "GET /user": async ({ app, call }) => githubProfile(app.url, await call(accounts.queryOwnProfile, {})),
  "GET /users/{name}": async ({ app, call, params: { name = "" } }) => {
    if (isBotName(name)) return githubProfile(app.url, profileOfBot(await call(showBot, { bot: name })));
    return githubProfile(app.url, await call(accounts.queryProfile, { name }));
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
