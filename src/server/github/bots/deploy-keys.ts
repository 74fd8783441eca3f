import * as v from "valibot";
import { YesOrNo } from "../../../common/fields.ts";
import { refuse } from "../../../common/refusal.ts";
import { validate } from "../../../common/validate.ts";
import { githubDeployKey } from "../../../github/apps.ts";
import { addDeployKey, deleteDeployKey, listDeployKeys } from "../../../operations/bots/deploy-keys.ts";
import { conflictAs, created, type Endpoints } from "../context.ts";
import { wholeListResponse } from "../pagination.ts";

const Access = v.object({ read_only: v.optional(YesOrNo, true) });

export const DEPLOY_KEY_ENDPOINTS: Endpoints = {
  "GET /keys": async (context) => {
    const { app, repository, call } = context;
    const { keys } = await call(listDeployKeys, {});
    return wholeListResponse(context, keys, (key) => githubDeployKey(app.url, repository, key));
  },

  "GET /keys/{key_id}": async ({ app, repository, params, call }) => {
    const key = (await call(listDeployKeys, {})).keys.find(({ id }) => String(id) === params.key_id);
    return githubDeployKey(app.url, repository, key ?? refuse("not_found", `${repository.fullName} has no such key.`));
  },

  "POST /keys": async ({ app, repository, body, forward }) => {
    const input = { key: body.key, name: body.title, write: !validate(Access, body).read_only };
    const { key } = await forward(addDeployKey, input).catch(conflictAs(422));
    return created(githubDeployKey(app.url, repository, key));
  },

  "DELETE /keys/{key_id}": async ({ params, call }) => {
    await call(deleteDeployKey, { key_id: params.key_id });
  },
};
