// Well-known actions: what each calls, runs and installs. It is what the report has to go by when an action's files
// cannot be had, and it knows what the files do not say, which is the calls that a step's inputs choose.

import { concern, JOB_TOKEN, type Need, parseCall } from "./needs.ts";
import { DAEMON } from "./programs.ts";
import { GITHUB_REGISTRY, registryLogin, SERVICES, type Service } from "./services.ts";

type Inputs = Record<string, string | undefined>;

export type KnownAction = {
  /** As `parseCall` reads them. */
  calls?: string[];
  /** Programs that it expects the machine to have. */
  runs?: string[];
  service?: Service;
  /** Calls in its code that it is known never to make here. */
  unreached?: RegExp;
  container?: "images" | "dockerfiles";
  /** More of the same, for these inputs. */
  given?: (inputs: Inputs) => Omit<KnownAction, "given"> | Need[] | false | undefined;
};

const COMMENT = ["GET ~/issues/*/comments", "POST ~/issues/*/comments"];
const RELEASE = ["POST ~/releases", "POST ~/releases/*/assets"];
const PULL_REQUEST = ["push", "POST ~/pulls"];
const SARIF = ["POST ~/code-scanning/sarifs"];
const CHECK = ["POST ~/check-runs"];
const FILES = ["GET ~/pulls/*/files"];

function otherRepository(name: string | undefined): Need[] {
  return name && /^[\w.-]+\/[\w.-]+$/.test(name) ? [{ kind: "repository", name }] : [];
}

/** By name in lower case, with blanks between several. A name that ends in `/` or `-` covers all that begin so. */
const ACTIONS: Record<string, KnownAction> = {
  // These install or run a tool, and ask nothing of the server but its caches and artifacts.
  [`actions/setup- actions/cache actions/cache/ actions/upload-artifact actions/upload-artifact/ actions/upload-pages-artifact
    astral-sh/setup-uv eifinger/setup-uv astral-sh/ruff-action ruby/setup-ruby ruby/setup-ruby-pkgs shivammathur/setup-php oven-sh/setup-bun
    denoland/setup-deno pnpm/action-setup gradle/actions/wrapper-validation graalvm/setup-graalvm dtolnay/rust-toolchain
    actions-rust-lang/setup-rust-toolchain taiki-e/install-action cargo-bins/cargo-binstall conda-incubator/setup-miniconda
    hashicorp/setup-terraform opentofu/setup-opentofu azure/setup-helm azure/setup-kubectl google-github-actions/setup-gcloud
    go-task/setup-task arduino/setup-task sigstore/cosign-installer anchore/sbom-action/download-syft anchore/scan-action
    peaceiris/actions-hugo mlugg/setup-zig msys2/setup-msys2 haskell-actions/setup erlef/setup-beam kylemayes/install-llvm-action
    cachix/install-nix-action crazy-max/ghaction-upx crate-ci/typos golang/govulncheck-action docker/metadata-action codecov/codecov-action
    slackapi/slack-github-action mxschmitt/action-tmate`]: {},
  "swatinem/rust-cache": { runs: ["cargo"] },
  "golangci/golangci-lint-action": { runs: ["go"] },
  "ramsey/composer-install": { runs: ["composer"] },
  "pre-commit/action re-actors/alls-green snok/install-poetry": { runs: ["python"] },
  "gradle/actions/setup-gradle": {
    given: (inputs) => /submit/.test(inputs["dependency-graph"] ?? "") && { service: "dependencyGraph" },
  },
  "actions/checkout": { given: (inputs) => !inputs["github-server-url"] && otherRepository(inputs.repository) },
  "actions/download-artifact": {
    given: (inputs) => Boolean(inputs["github-token"]) && { calls: ["GET ~/actions/runs/*/artifacts"] },
  },
  "dawidd6/action-download-artifact": { calls: ["GET ~/actions/workflows/*/runs", "GET ~/actions/artifacts/*/zip"] },

  "docker/login-action redhat-actions/podman-login": {
    runs: ["docker"],
    given: ({ registry = "", password = "" }) => {
      const [host] = GITHUB_REGISTRY.exec(registry) ?? [];
      return host && password.includes(JOB_TOKEN) ? [concern(registryLogin(host))] : undefined;
    },
  },
  "docker/setup-buildx-action docker/build-push-action docker/bake-action docker/setup-qemu-action helm/kind-action uraimo/run-on-arch-action":
    { runs: [DAEMON] },
  "embarkstudios/cargo-deny-action codespell-project/actions-codespell": { container: "dockerfiles" },

  "dorny/paths-filter tj-actions/changed-files": { calls: FILES },
  "amannn/action-semantic-pull-request": {
    calls: ["GET ~/pulls/*"],
    given: ({ wip }) => wip === "true" && { calls: ["POST ~/statuses/*"] },
  },
  "actions/labeler": { calls: [...FILES, "PUT ~/issues/*/labels"] },
  "actions/stale": {
    calls: ["GET ~/issues", "GET ~/issues/*/events", "POST ~/issues/*/labels", "PATCH ~/issues/*", ...COMMENT],
  },
  "actions/first-interaction marocchino/sticky-pull-request-comment peter-evans/create-or-update-comment thollander/actions-comment-pull-request":
    { calls: COMMENT },
  "peter-evans/find-comment": { calls: ["GET ~/issues/*/comments"] },
  "dessant/lock-threads": { calls: ["GET /search/issues", "PUT ~/issues/*/lock"], unreached: /discussion/i },
  "eps1lon/actions-label-merge-conflict": { calls: ["PullRequest.mergeable", "POST ~/issues/*/labels"] },
  "peter-evans/create-pull-request gr2m/create-or-update-pull-request-action": { calls: PULL_REQUEST },
  "peter-evans/enable-pull-request-automerge": { runs: ["gh"], calls: ["Mutation.enablePullRequestAutoMerge"] },
  "peter-evans/repository-dispatch": {
    calls: ["POST ~/dispatches"],
    given: ({ repository }) => otherRepository(repository),
  },
  "hmarr/auto-approve-action": {
    given: () => [{ ...parseCall("POST ~/pulls/*/reviews"), fields: { event: "APPROVE" } } as Need],
  },
  "stefanzweifel/git-auto-commit-action endbug/add-and-commit ad-m/github-push-action": { calls: ["push"] },
  "fkirc/skip-duplicate-actions": { calls: ["GET ~/actions/workflows/*/runs", "GET ~/commits/*"] },
  "styfle/cancel-workflow-action": { calls: ["POST ~/actions/runs/*/cancel"] },
  "dorny/test-reporter": { given: (inputs) => inputs["use-actions-summary"] === "false" && { calls: CHECK } },
  "mikepenz/action-junit-report": { given: ({ annotate_only }) => annotate_only !== "true" && { calls: CHECK } },
  "enricomi/publish-unit-test-result-action": { container: "images", calls: CHECK },

  "softprops/action-gh-release ncipollo/release-action actions/create-release actions/upload-release-asset svenstaro/upload-release-action":
    { calls: RELEASE },
  "taiki-e/create-gh-release-action taiki-e/upload-rust-binary-action": {
    runs: ["gh"],
    given: (inputs) => inputs["dry-run"] !== "true" && { calls: RELEASE },
  },
  "release-drafter/release-drafter": { calls: ["Commit.associatedPullRequests", "POST ~/releases"] },
  "googleapis/release-please-action": {
    calls: ["Commit.history", "POST ~/git/trees", "POST ~/pulls", "POST ~/releases"],
  },
  "goreleaser/goreleaser-action": {
    given: (inputs) =>
      inputs["install-only"] !== "true" &&
      !/--snapshot|^(check|build)/.test(inputs.args ?? "") && { service: "goreleaser" },
  },
  "changesets/action": { calls: PULL_REQUEST },

  "github/codeql-action/upload-sarif": { calls: SARIF },
  "zizmorcore/zizmor-action": {
    runs: ["docker"],
    given: (inputs) => inputs["advanced-security"] !== "false" && { calls: SARIF },
  },
  "github/codeql-action/init github/codeql-action/autobuild github/codeql-action/analyze": { service: "codeql" },
  "actions/configure-pages actions/deploy-pages actions/jekyll-build-pages jamesives/github-pages-deploy-action peaceiris/actions-gh-pages crazy-max/ghaction-github-pages":
    { service: "pages" },
  "actions/attest actions/attest-": { service: "attestations" },
  "actions/dependency-review-action gradle/actions/dependency-submission": { service: "dependencyGraph" },
  "dependabot/fetch-metadata": { service: "dependabot" },
  "actions/add-to-project": { service: "projects" },
  "ossf/scorecard-action": { service: "scorecard" },
  "actions/create-github-app-token tibdex/github-app-token": { service: "app" },
  "rust-lang/crates-io-auth-action rubygems/release-gem": { service: "trustedPublishing" },
  "rubygems/configure-rubygems-credentials": {
    given: (inputs) => !inputs["api-token"] && { service: "trustedPublishing" },
  },
  "pypa/gh-action-pypi-publish": {
    container: "images",
    given: ({ password }) => !password && { service: "trustedPublishing" },
  },
  "aws-actions/configure-aws-credentials": {
    given: (inputs) => !inputs["aws-access-key-id"] && { service: "cloudIdentity" },
  },
  "google-github-actions/auth": { given: ({ credentials_json }) => !credentials_json && { service: "cloudIdentity" } },
  "azure/login": { runs: ["az"], given: ({ creds }) => !creds && { service: "cloudIdentity" } },
  "coverallsapp/github-action codspeedhq/action autofix-ci/action pre-commit-ci/lite-action": { service: "linked" },
};

export const KNOWN_ACTIONS: Map<string, KnownAction> = new Map(
  Object.entries(ACTIONS).flatMap(([names, known]) => names.split(/\s+/).map((name) => [name, known] as const)),
);

export function findKnownAction(name: string): KnownAction | undefined {
  const family = KNOWN_ACTIONS.keys().find((key) => /[/-]$/.test(key) && name.startsWith(key));
  return KNOWN_ACTIONS.get(name) ?? KNOWN_ACTIONS.get(family ?? "");
}

export function needsOfKnown({ calls = [], runs = [], service, given }: KnownAction, inputs: Inputs): Need[] {
  const more = given?.(inputs) || [];
  return [
    ...calls.map(parseCall),
    ...runs.map((name): Need => ({ kind: "program", name })),
    ...(service ? [concern(SERVICES[service])] : []),
    ...(Array.isArray(more) ? more : needsOfKnown(more, inputs)),
  ];
}
