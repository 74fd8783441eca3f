import * as v from "valibot";
import { instanceLevel, ownerLevel, PluginPolicy, setOwnerPluginPolicy } from "../../actions/plugins/policy.ts";
import { Nothing } from "../fields.ts";
import { ownerOperation, repositoryOperation } from "../operation.ts";

export const showPluginPolicy = repositoryOperation({
  route: "GET /api/repos/plugin-policy",
  summary: "Read the instance's and the owner's policies for plugins. A pool may narrow them further",
  ability: "repository:people",
  input: Nothing,
  output: v.object({ instance: PluginPolicy, owner: PluginPolicy }),
  read: ({ app, repository }) => ({
    instance: instanceLevel(app).policy,
    owner: ownerLevel(app.db, repository).policy,
  }),
});

export const updatePluginPolicy = ownerOperation({
  route: "POST /api/plugin-policy",
  summary: "Change which plugins a user's or organisation's repositories may use. It can only narrow the instance's",
  ability: "owner:manage",
  audit: "plugin_policy.updated",
  input: v.object({ owner: v.string(), ...v.partial(PluginPolicy).entries }),
  output: v.object({ policy: PluginPolicy }),
  commit: ({ app: { db }, owner: { id, name } }, { owner: _, ...changes }) => {
    const policy = { ...ownerLevel(db, { owner: name, ownerId: id }).policy, ...changes };
    setOwnerPluginPolicy(db, id, policy);
    return { policy };
  },
});
