// One holder's own secrets and variables as records, for GitHub's API. Ours lists all that reach a job.
import * as v from "valibot";
import { requireOrganisation } from "../../accounts/organisations.ts";
import { requireEnvironment } from "../../engine/records/environments.ts";
import { type Holder, holder } from "../../secrets/holders.ts";
import { listSecrets } from "../../secrets/secrets.ts";
import { listVariables, type Variable } from "../../secrets/variables.ts";
import type { Db } from "../../store/database.ts";
import { Name, Nothing } from "../fields.ts";
import { ownerQuery, repositoryQuery } from "../operation.ts";

export type NamedSecret = { name: string; createdAt: number; updatedAt: number };
export type SecretsAndVariables = { holder: Holder; secrets: NamedSecret[]; variables: Variable[] };

function secretsAndVariablesOf(db: Db, own: Holder): SecretsAndVariables {
  const secrets = listSecrets(db, [own]).map(({ name, createdAt, updatedAt }) => ({ name, createdAt, updatedAt }));
  return { holder: own, secrets, variables: listVariables(db, [own]) };
}

export const queryRepositoryValues = repositoryQuery({
  ability: "secret:list",
  input: v.object({ environment: v.optional(Name) }),
  read: ({ app: { db }, repository: { id } }, { environment: name }) => {
    return secretsAndVariablesOf(
      db,
      name ? holder("environment", requireEnvironment(db, id, name).id) : holder("repository", id),
    );
  },
});

/** Those of the repository's owner, which all reach it. */
export const queryInheritedValues = repositoryQuery({
  ability: "secret:list",
  input: Nothing,
  read: ({ app, repository }) => secretsAndVariablesOf(app.db, holder("owner", repository.ownerId)),
});

export const queryOrganisationValues = ownerQuery({
  ability: "owner:list-secrets",
  input: v.object({ owner: Name }),
  read: ({ app: { db }, owner }) => secretsAndVariablesOf(db, holder("owner", requireOrganisation(db, owner.name).id)),
});
