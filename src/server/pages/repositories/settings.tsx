import type { Saved } from "../../../../views/form-version.ts";
import { RepositoryAccessPage } from "../../../../views/repositories/access.tsx";
import { ForkPage } from "../../../../views/repositories/new.tsx";
import { RepositorySettingsPage } from "../../../../views/repositories/settings.tsx";
import { showUser } from "../../../operations/accounts/account.ts";
import { listOwnOrganisations } from "../../../operations/accounts/organisations.ts";
import { listImportedAuthors, matchImportedAuthor } from "../../../operations/imports/all.ts";
import * as access from "../../../operations/repositories/access.ts";
import { showMirror, stopMirror, syncMirror, updateMirror } from "../../../operations/repositories/mirrors.ts";
import * as pushMirrors from "../../../operations/repositories/push-mirrors.ts";
import { showQuota } from "../../../operations/repositories/quota.ts";
import * as repositories from "../../../operations/repositories/repositories.ts";
import type { RepositorySummary } from "../../../operations/repositories/repository-shapes.ts";
import { transferRepository } from "../../../operations/repositories/transfer.ts";
import type { PageContext } from "../context.ts";
import { edits, submits } from "../forms.ts";
import { type Page, repositoryPage } from "../page.ts";

export function addressOf({ repository }: { repository: RepositorySummary }): string {
  return `/${repository.owner}/${repository.name}`;
}

/** The visitor, and the organisations that they own. */
export async function possibleOwners({ call }: PageContext): Promise<string[]> {
  const { user } = await call(showUser);
  const { organisations } = await call(listOwnOrganisations);
  return [user, ...organisations.filter(({ role }) => role === "owner")].map(({ name }) => name);
}

function currentRepository({ readNow }: PageContext): Saved {
  const { name, description, default_branch: branch } = readNow(repositories.showRepository).repository;
  return { name, description, branch };
}

export const REPOSITORY_PAGES: Page[] = [
  repositoryPage({
    path: "/settings",
    ability: "repository:settings",
    render: async (context) => {
      const { header, call } = context;
      const ownOwners = await possibleOwners(context);
      const { repository } = await call(repositories.showRepository);
      const { mirror } = await call(showMirror);
      return (
        <RepositorySettingsPage
          header={header}
          repository={repository}
          mirror={mirror}
          pushMirror={(await call(pushMirrors.showPushMirror)).push_mirror}
          ownOwners={ownOwners}
          disk={await call(showQuota)}
        />
      );
    },
    forms: {
      update: edits(repositories.updateRepository, currentRepository),
      "default-branch": edits(repositories.changeDefaultBranch, currentRepository),
      rename: edits(repositories.renameRepository, currentRepository, (renamed) => `${addressOf(renamed)}/settings`),
      transfer: submits(transferRepository, (moved) => `${addressOf(moved)}/settings`),
      visibility: submits(repositories.updateRepository),
      archive: submits(repositories.updateRepository),
      delete: submits(repositories.deleteRepository, () => "/"),
      mirror: edits(updateMirror, ({ readNow }) => readNow(showMirror).mirror),
      "push-mirror": edits(pushMirrors.setPushMirror, ({ readNow }) => ({
        url: readNow(pushMirrors.showPushMirror).push_mirror?.url ?? "",
      })),
      "sync-push-mirror": submits(pushMirrors.syncPushMirror),
      "remove-push-mirror": submits(pushMirrors.stopPushMirror),
      "sync-mirror": submits(syncMirror),
      "stop-mirror": submits(stopMirror),
    },
  }),

  repositoryPage({
    path: "/settings/access",
    ability: "repository:settings",
    render: async ({ header, repository, call }) => {
      const hasTeams = repository.ownerKind === "organisation";
      const lists = { ...(await call(access.listAccess)), ...(await call(listImportedAuthors)) };
      return <RepositoryAccessPage header={header} hasTeams={hasTeams} {...lists} />;
    },
    forms: {
      "set-user": submits(access.setCollaborator),
      "remove-user": submits(access.removeCollaborator),
      "match-author": submits(matchImportedAuthor),
      "set-team": submits(access.setTeamRole),
      "remove-team": submits(access.removeTeamRole),
    },
  }),

  repositoryPage({
    path: "/fork",
    ability: "repository:read",
    render: async (context) => <ForkPage header={context.header} owners={await possibleOwners(context)} />,
    forms: { fork: submits(repositories.forkRepository, addressOf) },
  }),
];
