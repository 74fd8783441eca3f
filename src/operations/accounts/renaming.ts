import * as v from "valibot";
import { type Account, requireUser } from "../../accounts/accounts.ts";
import { renameAccount } from "../../forge/rename-account.ts";
import type { App } from "../../store/app.ts";
import { Name } from "../fields.ts";
import { instanceOperation, ownerOperation } from "../operation.ts";

const Renamed = v.object({ name: v.string(), url: v.string() });

function rename(app: App, account: Account, newName: string): v.InferOutput<typeof Renamed> {
  const { name } = renameAccount(app.db, account, newName);
  return { name, url: `${app.url}/${name}` };
}

// Not for users themselves, who could take a name that a CODEOWNERS file or a workflow's `if` trusts and nobody has.
export const renameUser = instanceOperation({
  route: "POST /api/instance/users/rename",
  summary: "Rename a user. The old name keeps leading to them, and nobody else can take it",
  ability: "instance:manage-users",
  audit: "user.renamed",
  input: v.object({ user: Name, name: Name }),
  output: Renamed,
  commit: ({ app }, { user, name }) => rename(app, requireUser(app.db, user), name),
});

export const renameOrganisation = ownerOperation({
  route: "POST /api/organisations/rename",
  summary: "Rename an organisation. The old name keeps leading to it, and nobody else can take it",
  ability: "organisation:rename",
  audit: "organisation.renamed",
  input: v.object({ organisation: Name, name: Name }),
  output: Renamed,
  commit: ({ app, owner }, { name }) => rename(app, owner, name),
});
