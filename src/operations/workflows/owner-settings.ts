import * as v from "valibot";
import { ownerDefaultToken, setOwnerDefaultToken } from "../../engine/records/default-token.ts";
import { DefaultToken } from "../../engine/records/run-settings.ts";
import { Name } from "../fields.ts";
import { ownerOperation } from "../operation.ts";

const OwnerSettings = v.object({ settings: v.object({ default_token: DefaultToken }) });

export const showOwnerRunSettings = ownerOperation({
  route: "GET /api/workflows/settings",
  summary: "Read what a user or an organisation has chosen for all of its repositories' workflows",
  ability: "owner:read",
  input: v.object({ owner: Name }),
  output: OwnerSettings,
  read: ({ app, owner }) => ({ settings: { default_token: ownerDefaultToken(app.db, owner.id) } }),
});

export const updateOwnerRunSettings = ownerOperation({
  route: "POST /api/workflows/settings",
  summary:
    "Choose the token of jobs that have no `permissions`. `read` binds every repository, and `unset` lets each choose",
  ability: "owner:manage",
  audit: "workflow_settings.updated",
  alsoAudits: ["default_token"],
  input: v.object({ owner: Name, default_token: DefaultToken }),
  output: OwnerSettings,
  commit: ({ app, owner }, { default_token }) => {
    setOwnerDefaultToken(app.db, owner, default_token);
    return { settings: { default_token } };
  },
});
