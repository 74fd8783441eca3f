import * as v from "valibot";
import { MIB } from "../../common/sizes.ts";
import { authorise } from "../../forge/access.ts";
import { Organisation, Receipt } from "../../imports/github/records.ts";
import { Arrivals, arrivalsOf } from "../../imports/github/store/arrivals.ts";
import { storeOrganisation } from "../../imports/github/store/organisation.ts";
import { Name } from "../fields.ts";
import { ownerOperation } from "../operation.ts";

const LARGEST_ORGANISATION_BYTES = 8 * MIB;

export const importOrganisation = ownerOperation({
  route: "POST /api/organisations/import",
  summary: "Add or update an organisation's members, teams and variables, and learn which repositories have come",
  ability: "organisation:manage",
  audit: "import.organisation_added",
  largestBytes: LARGEST_ORGANISATION_BYTES,
  input: v.object({ organisation: Name, ...Organisation.entries }),
  output: v.object({ ...Receipt.entries, ...Arrivals.entries }),
  commit: ({ app, actor, owner, user }, theirs) => {
    if (theirs.variables) authorise(app.db, actor, owner, "owner:write-secrets");
    return { ...storeOrganisation(app, owner, user, theirs), ...arrivalsOf(app.db, owner.id) };
  },
});

export const listImportedRepositories = ownerOperation({
  route: "GET /api/organisations/import",
  summary: "List which of an organisation's repositories have been imported, and which of those are no longer here",
  ability: "organisation:manage",
  input: v.object({ organisation: Name }),
  output: Arrivals,
  read: ({ app, owner }) => arrivalsOf(app.db, owner.id),
});
