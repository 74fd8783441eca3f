// What GitHub runs beside its repositories, and this server does not.

import type { Concern } from "./concerns.ts";

function service(message: string, fix: string): Concern {
  return { topic: "service", message, fix };
}

export const SERVICES = {
  pages: service(
    "This server has no Pages, so the site is not published.",
    "Copy the built site to a web server or a static host, or push it to a repository that stays on GitHub.",
  ),
  codeql: service(
    "CodeQL's analysis is GitHub's own, and does not come along.",
    "Run a scanner that writes SARIF, and send that with github/codeql-action/upload-sarif, which works. See docs/findings.md.",
  ),
  attestations: service(
    "Attestations are kept by GitHub, and signed for its identity tokens only.",
    "Sign with a key of your own, as cosign can, or remove the step.",
  ),
  dependencyGraph: service(
    "This server has no dependency graph.",
    "Check the lock files with a scanner such as osv-scanner, and upload its SARIF.",
  ),
  dependabot: service(
    "A step reads what Dependabot writes, and Dependabot does not run here.",
    'Remove it. Renovate has its own "automerge" and labels. See docs/bots.md.',
  ),
  projects: service("This server has no projects.", "Use labels and milestones, or remove the step."),
  scorecard: service("OpenSSF Scorecard rates only repositories that are on GitHub or GitLab.", "Remove the job."),
  trustedPublishing: service(
    "Trusted publishing accepts GitHub's identity tokens, and not this server's.",
    "Make a token at the registry, and give it to the step from a secret.",
  ),
  sigstore: service(
    "Signing without a key accepts GitHub's identity tokens, and not this server's.",
    "Sign with a key of your own, kept in a secret.",
  ),
  cloudIdentity: service(
    "A cloud trusts GitHub's identity tokens, and does not know this server's.",
    'Add this server as an issuer there. See "Identity tokens" in docs/environments.md.',
  ),
  app: service(
    "A GitHub App does not come along.",
    "Make an app here, and put its client id and key where the step reads them. See docs/bots.md.",
  ),
  goreleaser: service(
    "GoReleaser publishes to github.com, unless its configuration names another server.",
    "Set github_urls in .goreleaser.yaml: api and upload to this server's /api/v3/, and download to the server.",
  ),
  linked: service(
    "A step reports to an outside service that knows the repository through GitHub.",
    "Ask the service whether it takes other hosts, or remove the step.",
  ),
} satisfies Record<string, Concern>;

export type Service = keyof typeof SERVICES;

export const GITHUB_REGISTRY = /\b(?:ghcr\.io|\w+\.pkg\.github\.com)\b/;

export function registryLogin(registry: string): Concern {
  return service(
    `The job's token cannot sign in to ${registry}, which is GitHub's.`,
    "Use a github.com token with write:packages from a secret, or another registry. This server has none of its own.",
  );
}
