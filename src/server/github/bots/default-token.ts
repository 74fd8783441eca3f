import * as v from "valibot";
import type { Json } from "../../../common/json.ts";
import { validate } from "../../../common/validate.ts";
import { showOwnerRunSettings, updateOwnerRunSettings } from "../../../operations/workflows/owner-settings.ts";
import { showRunSettings, updateRunSettings } from "../../../operations/workflows/workflows.ts";
import { type Endpoints, refusing, type TopLevelEndpoints } from "../context.ts";

const Choice = v.object({ default_workflow_permissions: v.optional(v.picklist(["read", "write"])) });

const JOBS_NEVER_APPROVE = { can_approve_pull_request_reviews: [false] };

function describe(choice: string): Json {
  return {
    default_workflow_permissions: choice === "write" ? "write" : "read",
    can_approve_pull_request_reviews: false,
  };
}

export const DEFAULT_TOKEN_ENDPOINTS: Endpoints = {
  "GET /actions/permissions/workflow": async ({ call }) => describe((await call(showRunSettings, {})).token_in_force),

  "PUT /actions/permissions/workflow": refusing(JOBS_NEVER_APPROVE, async ({ body, call }) => {
    await call(updateRunSettings, { default_token: validate(Choice, body).default_workflow_permissions });
  }),
};

export const OWNER_DEFAULT_TOKEN_ENDPOINTS: TopLevelEndpoints = {
  "GET /orgs/{organisation}/actions/permissions/workflow": async ({ params, forward }) => {
    return describe((await forward(showOwnerRunSettings, { owner: params.organisation })).settings.default_token);
  },

  "PUT /orgs/{organisation}/actions/permissions/workflow": refusing(
    JOBS_NEVER_APPROVE,
    async ({ params, body, forward }) => {
      const { default_workflow_permissions: choice } = validate(Choice, body);
      await forward(choice ? updateOwnerRunSettings : showOwnerRunSettings, {
        owner: params.organisation,
        default_token: choice,
      });
    },
  ),
};
