import * as v from "valibot";
import { instanceLevel, ownerLevel, PluginPolicy, setOwnerPluginPolicy } from "../../actions/plugins/policy.ts";
import { managedOwner } from "../accounts/membership.ts";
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
  perform: (context, { owner, ...changes }) => {
    const { db } = context.app;
    const { id, name } = managedOwner(context, owner);
    const policy = { ...ownerLevel(db, { owner: name, ownerId: id }).policy, ...changes };
    setOwnerPluginPolicy(db, id, policy);
    return { policy };
  },
});
