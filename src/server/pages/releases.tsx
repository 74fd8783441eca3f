import type { VNode } from "preact";
import { EditReleasePage, NewReleasePage } from "../../../views/releases/edit.tsx";
import { ReleasePage, ReleasesPage } from "../../../views/releases/releases.tsx";
import { refuse } from "../../common/refusal.ts";
import { MIB } from "../../common/sizes.ts";
import { quote } from "../../common/words.ts";
import { Upload } from "../../operations/files.ts";
import * as assets from "../../operations/releases/assets.ts";
import * as releases from "../../operations/releases/releases.ts";
import type { ReleaseSummary } from "../../operations/releases/shapes.ts";
import { downloadResponse, redirect } from "../http/responses.ts";
import type { RepositoryPageContext } from "./context.ts";
import { edits, submits } from "./forms.ts";
import { type Page, repositoryPage } from "./page.ts";

// A form is read whole, which the API's uploads are not.
const LARGEST_FORM_BYTES = 64 * MIB;

function addressOf({ release }: { release: ReleaseSummary }): string {
  return new URL(release.url).pathname;
}

/** Without a tag, from the latest release. */
async function download({ call }: RepositoryPageContext, name?: string, tag?: string): Promise<Response> {
  const { release } = await call(releases.showRelease, { tag });
  const asset = release.assets.find((candidate) => candidate.name === name);
  if (!asset) refuse("not_found", `The release ${release.tag} has no file ${quote(name ?? "")}.`);
  return downloadResponse(await call(assets.downloadAsset, { asset: asset.id }));
}

function readable(path: string, render: (context: RepositoryPageContext) => Promise<VNode | Response>): Page {
  return repositoryPage({ path: `/releases${path}`, ability: "repository:read", render });
}

export const RELEASE_PAGES: Page[] = [
  readable("", async ({ header, query, call, can }) => {
    const listing = await call(releases.listReleases, { limit: 10, ...query });
    return <ReleasesPage header={header} canPublish={can("release:write")} {...listing} />;
  }),
  readable("/tag/*", async ({ header, rest, call, can }) => {
    const { release } = await call(releases.showRelease, { tag: rest });
    return <ReleasePage header={header} canPublish={can("release:write")} release={release} />;
  }),
  readable("/latest", async ({ call }) => redirect(addressOf(await call(releases.showRelease)))),
  readable("/latest/download/:name", (context) => download(context, context.params.name)),
  readable("/download/*", (context) => {
    const [, tag, name] = /^(.+)\/(.+)$/.exec(context.rest) ?? [];
    return download(context, name, tag);
  }),
  readable("/assets/:asset", async ({ call }) => downloadResponse(await call(assets.downloadAsset))),

  repositoryPage({
    path: "/releases/new",
    ability: "release:write",
    render: ({ header, query, repository }) => (
      <NewReleasePage header={header} tag={query.tag} target={repository.defaultBranch} />
    ),
    forms: { save: submits(releases.createRelease, addressOf) },
  }),

  repositoryPage({
    path: "/releases/edit/:release",
    ability: "release:write",
    largestFormBytes: LARGEST_FORM_BYTES,
    render: async ({ header, call }) => (
      <EditReleasePage header={header} largestFile={LARGEST_FORM_BYTES} {...(await call(releases.showRelease))} />
    ),
    forms: {
      save: edits(releases.updateRelease, ({ readNow }) => readNow(releases.showRelease).release, addressOf),
      delete: submits(releases.deleteRelease, (_, { header }) => `${header.path}/releases`),
      "delete-asset": submits(assets.deleteAsset),
      async upload({ call }, { file }) {
        if (!(file instanceof File)) refuse("invalid", "Choose a file to upload.");
        await call(assets.uploadAsset, {
          name: file.name,
          type: file.type,
          file: new Upload(file.stream(), file.size),
        });
        return undefined;
      },
    },
  }),
];
