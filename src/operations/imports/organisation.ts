import * as v from "valibot";
import { authorise } from "../../forge/access.ts";
import { Organisation, Receipt } from "../../imports/github/records.ts";
import { storeOrganisation } from "../../imports/github/store/organisation.ts";
import { Name } from "../fields.ts";
import { ownerOperation } from "../operation.ts";

const LARGEST_ORGANISATION_BYTES = 8 * 1024 * 1024;

const Arrived = v.object({ source: v.string(), name: v.string(), archived: v.boolean() });

export const importOrganisation = ownerOperation({
  route: "POST /api/organisations/import",
  summary: "Add or update an organisation's members, teams and variables, and learn which repositories have come",
  ability: "organisation:manage",
  audit: "import.organisation_added",
  largestBytes: LARGEST_ORGANISATION_BYTES,
  input: v.object({ organisation: Name, ...Organisation.entries }),
  output: v.object({ ...Receipt.entries, repositories: v.array(Arrived) }),
  commit: ({ app, actor, owner, user }, theirs) => {
    if (theirs.variables) authorise(app.db, actor, owner, "owner:write-secrets");
    const rows = app.db.all<{ source: string; name: string; isArchived: number }>(
      `SELECT key AS source, name, isArchived FROM repositories JOIN imported ON repositoryId = id AND kind = 'source'
       WHERE ownerId = $id AND deletedAt IS NULL`,
      { id: owner.id },
    );
    const repositories = rows.map(({ isArchived, ...row }) => ({ ...row, archived: isArchived === 1 }));
    return { ...storeOrganisation(app, owner, user, theirs), repositories };
  },
});
