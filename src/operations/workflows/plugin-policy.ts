import * as v from "valibot";
import { requireAccount } from "../../accounts/accounts.ts";
import { actsFor } from "../../accounts/organisations.ts";
import { instanceLevel, ownerLevel, PluginPolicy, setOwnerPluginPolicy } from "../../actions/plugins/policy.ts";
import { refuse } from "../../common/refusal.ts";
import { Nothing } from "../fields.ts";
import { repositoryOperation, userOperation } from "../operation.ts";

export const showPluginPolicy = repositoryOperation({
  route: "GET /api/repos/plugin-policy",
  summary: "Read the instance's and the owner's policies for plugins. A pool may narrow them further",
  ability: "repository:people",
  input: Nothing,
  output: v.object({ instance: PluginPolicy, owner: PluginPolicy }),
  perform: ({ app, repository }) => ({
    instance: instanceLevel(app).policy,
    owner: ownerLevel(app.db, repository).policy,
  }),
});

export const updatePluginPolicy = userOperation({
  route: "POST /api/plugin-policy",
  summary: "Change which plugins a user's or organisation's repositories may use. It can only narrow the instance's",
  scope: "administration:write",
  audit: "plugin_policy.updated",
  input: v.object({ owner: v.string(), ...v.partial(PluginPolicy).entries }),
  output: v.object({ policy: PluginPolicy }),
  perform: ({ app: { db }, user }, { owner, ...changes }) => {
    const { id, name } = requireAccount(db, owner);
    if (!actsFor(db, user, id)) refuse("forbidden", `Only an owner of ${name} can change its policy.`);
    const policy = { ...ownerLevel(db, { owner: name, ownerId: id }).policy, ...changes };
    setOwnerPluginPolicy(db, id, policy);
    return { policy };
  },
});
