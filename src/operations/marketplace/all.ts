import type { Operation } from "../operation.ts";
import * as actionSources from "./action-sources.ts";
import * as artifacts from "./artifacts.ts";
import * as caches from "./caches.ts";
import * as fileCommits from "./file-commits.ts";
import * as gitRefs from "./git-refs.ts";
import * as pluginPolicy from "./plugin-policy.ts";
import * as releaseAssets from "./release-assets.ts";
import * as releases from "./releases.ts";
import * as runTrust from "./run-trust.ts";

export const MARKETPLACE_OPERATIONS: Record<string, Record<string, Operation>> = {
  actionSources,
  artifacts,
  caches,
  fileCommits,
  gitRefs,
  pluginPolicy,
  releaseAssets,
  releases,
  runTrust,
};
