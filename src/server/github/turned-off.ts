// What GitHub has and we do not, answered as GitHub does where it is turned off or unused, so that clients carry on.
import { refuse } from "../../common/refusal.ts";
import { queryOwnKeys } from "../../operations/accounts/queries.ts";
import { type Endpoint, type Endpoints, refusing, type TopLevelEndpoints } from "./context.ts";

function turnedOff(code: "forbidden" | "not_found", words: string): Endpoint {
  return Object.assign(async () => refuse(code, words), { isTurnedOff: true });
}

export const TURNED_OFF_ENDPOINTS: Endpoints = {
  "GET /dependabot/alerts": turnedOff("forbidden", "Dependabot alerts are disabled for this repository."),
  "GET /vulnerability-alerts": turnedOff("not_found", "Vulnerability alerts are disabled."),
  "GET /secret-scanning/alerts": turnedOff("not_found", "Secret scanning is disabled on this repository."),
  "GET /automated-security-fixes": async () => ({ enabled: false, paused: false }),
  "GET /topics": async () => ({ names: [] }),
  // Our rules are no ruleset. `rules/branches` and a branch's `protection` have them.
  "GET /rulesets": refusing({ includes_parents: [true, false] }, async () => []),
};

export const UNUSED_ACCOUNT_ENDPOINTS: TopLevelEndpoints = {
  "GET /user/gpg_keys": ({ call }) => call(queryOwnKeys, {}).then(() => []),
  "GET /user/ssh_signing_keys": ({ call }) => call(queryOwnKeys, {}).then(() => []),
};
