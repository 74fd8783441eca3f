import { refuse } from "../../../common/refusal.ts";
import { requireRepository } from "../../../forge/repositories.ts";
import { githubRepository } from "../../../github/repositories.ts";
import { transferRepository } from "../../../operations/repositories/transfer.ts";
import { conflictAs, type Endpoints, listOf } from "../context.ts";

export const TRANSFER_ENDPOINTS: Endpoints = {
  "POST /transfer": async ({ app, repository, body, forward }) => {
    if (listOf(body.team_ids).length > 0) {
      refuse("invalid", "team_ids is not supported. Give teams their roles afterwards, with POST /api/repos/teams.");
    }
    await forward(transferRepository, { to: body.new_owner, name: body.new_name }).catch(conflictAs(422));
    return Response.json(githubRepository(app.url, requireRepository(app.db, repository.id)), { status: 202 });
  },
};
