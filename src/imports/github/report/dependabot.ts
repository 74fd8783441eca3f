// Dependabot is a service of GitHub's. Renovate takes its place, with the workflow that docs/bots.md has.

import type { Concern, Files } from "./concerns.ts";

const RENOVATE_WORKFLOW = `on:
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:
concurrency: renovate
jobs:
  renovate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/create-github-app-token@v3
        id: app
        with:
          client-id: \${{ vars.RENOVATE_CLIENT_ID }}
          private-key: \${{ secrets.RENOVATE_KEY }}
          owner: \${{ github.repository_owner }}
      - run: npx --yes renovate@44
        env:
          RENOVATE_PLATFORM: github
          RENOVATE_ENDPOINT: \${{ github.api_url }}
          RENOVATE_TOKEN: \${{ steps.app.outputs.token }}
          RENOVATE_AUTODISCOVER: "true"
`;

const FIX =
  'Make an app for Renovate, as "Renovate" in docs/bots.md shows, and add this workflow to one repository of the owner. ' +
  "Renovate finds the manifests itself. Move any schedules, groups and ignores to renovate.json.";

export async function findDependabot(files: Files): Promise<Concern[]> {
  for (const path of [".github/dependabot.yml", ".github/dependabot.yaml"]) {
    if ((await files.read(path)) === undefined) continue;
    const message = "Dependabot does not run here, so nothing updates the dependencies.";
    return [{ topic: "service", message, fix: FIX, example: RENOVATE_WORKFLOW, place: `${path}:1` }];
  }
  return [];
}
