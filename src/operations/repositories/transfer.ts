import * as v from "valibot";
import { type Account, requireAccount } from "../../accounts/accounts.ts";
import { recordAudit } from "../../accounts/audit.ts";
import { refuse } from "../../common/refusal.ts";
import { transferRepository as transfer } from "../../engine/transfer-repository.ts";
import { authorise } from "../../forge/access.ts";
import { authoriseAddress } from "../../forge/addresses.ts";
import { placeOfRepository } from "../../forge/audit.ts";
import { lockRepository } from "../../forge/change-context.ts";
import { requireRepository } from "../../forge/repositories.ts";
import { Name, omittable } from "../fields.ts";
import { type RepositoryContext, repositoryOperation } from "../operation.ts";
import { OneRepository, RepositoryName, summarise } from "./repository-shapes.ts";

export const transferRepository = repositoryOperation({
  route: "POST /api/repos/transfer",
  summary: "Give a repository to another owner, and cancel its runs in progress. Its old address keeps working",
  ability: "repository:transfer",
  requires: "repository:transfer, owner:manage of its owner, and owner:create-repository of the new one",
  audit: "repository.transferred",
  input: v.object({
    to: v.pipe(Name, v.description("The caller, or an organisation that they own. An administrator may name anybody.")),
    name: omittable(v.pipe(RepositoryName, v.description("Its name there. By default it keeps the one it has."))),
  }),
  output: OneRepository,
  prepare: lockRepository,
  commit: (context, { to: recipient, name = context.repository.name }) => {
    const { app, actor, addToAudit } = context;
    const to = requireAccount(app.db, recipient);
    const by = authoriseTransfer(context, to, name);
    const { repository, cancelledRuns, poolsLeft } = transfer(context, { to, name, by });
    addToAudit({ to: to.name, cancelled_runs: cancelledRuns, pools_left: poolsLeft.join(", ") || undefined });
    // The operation's own entry goes to the old owner's log.
    const detail = { from: context.repository.fullName };
    recordAudit(app, { verb: "repository.received", actor, detail, ...placeOfRepository(app.db, repository) });
    return { repository: summarise(app, actor, repository) };
  },
});

/** The caller has to speak for both owners: a collaborator takes nothing away, and nobody is handed anything unasked. */
function authoriseTransfer({ app: { db }, actor, repository }: RepositoryContext, to: Account, name: string): Account {
  if (actor.kind !== "user") refuse("forbidden", "A job's token cannot transfer a repository.");
  if (requireRepository(db, repository.id).fullName !== repository.fullName) {
    refuse("conflict", `${repository.fullName} has just been moved by another request.`);
  }
  authorise(db, actor, requireAccount(db, repository.owner), "owner:manage");
  if (to.kind === "user" && to.id !== actor.user.id && !actor.user.isAdmin) {
    const advice = `Ask one, or move it to an organisation that you both own, from which ${to.name} can take it.`;
    refuse("forbidden", `Only an administrator can give a repository to another user. ${advice}`);
  }
  authoriseAddress(db, actor, to, name);
  return actor.user;
}
