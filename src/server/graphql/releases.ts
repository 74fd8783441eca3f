import { assetPath, releasePath } from "../../common/links.ts";
import type { Asset, DetailedRelease } from "../../forge/releases/assets.ts";
import { isDraft } from "../../forge/releases/releases.ts";
import type { Repository } from "../../forge/repositories.ts";
import { TAGS } from "../../git/refs.ts";
import { WHOLE } from "../../operations/batch-query.ts";
import * as batches from "../../operations/releases/release-batches.ts";
import {
  connectionType,
  DIRECTIONS,
  listConnection,
  type Ordering,
  offsetConnection,
  type Paging,
} from "./connections.ts";
import { constants, type Definition, enumType, extension, objectType } from "./definitions.ts";
import { loader, loadObject, loadRef } from "./lookup.ts";
import { asHtml } from "./markdown.ts";
import { addressFields, asUser, authorNode, DATABASE_ID, type Held, held, ID, IN_REPOSITORY } from "./nodes.ts";

type ReleaseNode = Held<DetailedRelease>;
type AssetNode = Held<Asset & { release: DetailedRelease }>;

const SORTS = { CREATED_AT: "createdAt", NAME: "name" } as const;

const loadRelease = loader("Release", batches.batchReleases);

const RELEASE = objectType<ReleaseNode>("Release implements Node & UniformResourceLocatable", {
  ...ID,
  ...DATABASE_ID,
  ...IN_REPOSITORY,
  ...addressFields<ReleaseNode>((release) => releasePath(release.repository, release)),
  "name: String": ({ name }) => name,
  "description: String": ({ body }) => body,
  "descriptionHTML: HTML": ({ body, repository }, context) => asHtml(context, repository, body),
  "author: User": (release) => asUser(authorNode(release)),
  "tagName: String!": ({ tag }) => tag,
  "tag: Ref": ({ repository, tag }, context) => loadRef(context, repository, TAGS + tag),
  "tagCommit: Commit": ({ repository, tag }, context) => loadObject(context, repository, `${TAGS}${tag}^{commit}`),
  "isDraft: Boolean!": isDraft,
  "isPrerelease: Boolean!": ({ isPrerelease }) => isPrerelease,
  "isLatest: Boolean!": async ({ id, repository }, context) => {
    return id === (await context.load(batches.queryLatestReleaseId, repository, WHOLE));
  },
  ...constants({ "immutable: Boolean!": false }),
  "createdAt: DateTime!": ({ createdAt }) => createdAt,
  "updatedAt: DateTime!": ({ createdAt, publishedAt }) => publishedAt ?? createdAt,
  "publishedAt: DateTime": ({ publishedAt }) => publishedAt,
  "releaseAssets(name: String): ReleaseAssetConnection!": (release, _, search: Paging & { name?: string }) => {
    const assets = release.assets.filter(({ name }) => name === (search.name ?? name));
    return listConnection(assets, search, (asset) => held("ReleaseAsset", release.repository, { ...asset, release }));
  },
});

const ASSET = objectType<AssetNode>("ReleaseAsset implements Node", {
  ...ID,
  "name: String!": ({ name }) => name,
  "contentType: String!": ({ mediaType }) => mediaType,
  "size: Int!": ({ size }) => size,
  "digest: String": ({ sha256 }) => `sha256:${sha256}`,
  ...constants({ "downloadCount: Int!": 0 }),
  "url: URI!": (asset, { app }) => app.url + assetPath(asset.repository, asset.release, asset),
  "downloadUrl: URI!": (asset, { app }) => app.url + assetPath(asset.repository, asset.release, asset),
  "uploadedBy: User!": (asset) => asUser(authorNode(asset)),
  "createdAt: DateTime!": ({ createdAt }) => createdAt,
  "updatedAt: DateTime!": ({ createdAt }) => createdAt,
  "release: Release": ({ repository, release }) => held("Release", repository, release),
});

export const RELEASES: Definition[] = [
  RELEASE,
  ASSET,
  enumType("ReleaseOrderField", SORTS),
  "input ReleaseOrder { field: ReleaseOrderField!, direction: OrderDirection! }",
  ...connectionType("Release"),
  ...connectionType("ReleaseAsset"),
  extension<Repository>("Repository", {
    "release(tagName: String!): Release": async (repository, context, { tagName }: { tagName: string }) => {
      const release = await context.load(batches.batchReleasesByTag, repository, tagName);
      return release && held("Release", repository, release);
    },
    "latestRelease: Release": async (repository, context) => {
      const id = await context.load(batches.queryLatestReleaseId, repository, WHOLE);
      return id && loadRelease(context, repository, id);
    },
    "releases(orderBy: ReleaseOrder): ReleaseConnection!": (
      repository,
      context,
      search: Paging & { orderBy?: Ordering<keyof typeof SORTS> },
    ) => {
      const { field, direction } = search.orderBy ?? { field: "CREATED_AT", direction: "DESC" };
      const order = { sort: SORTS[field], direction: DIRECTIONS[direction] };
      return offsetConnection(
        search,
        (page) => context.call(batches.queryReleases, repository, { ...order, ...page }),
        (release) => held("Release", repository, release),
      );
    },
  }),
];
