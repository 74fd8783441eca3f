// Everybody who might knock. A caller's `standing` is what rules.ts knows them by, in guild/vault.
import { ALL_SCOPES, LEVELS } from "../../src/accounts/scopes.ts";
import { admitted } from "./rules.ts";

const PEOPLE = ["stranger", "member", "reader", "author", "writer", "admin", "owner", "operator"];

// What `permissions: write-all` gives.
const JOB_SCOPES = Object.fromEntries(
  ["contents", "issues", "pull_requests", "checks", "actions", "actions_logs", "deployments", "security_events"].map(
    (scope) => [scope, "write"],
  ),
);

export function bearing(name, token, traits) {
  return { name, headers: { authorization: `Bearer ${token}` }, ...traits };
}

function tokenOf({ assignment }) {
  return assignment.contexts.secrets.GITHUB_TOKEN;
}

export function browsersOf({ browsers }) {
  return [{ name: "anonymous" }, ...PEOPLE.map((name) => ({ name, standing: name, ...browsers[name] }))];
}

/** `isSpent` marks a credential that the API does not take, and so refuses even where it needs none. */
export function callersOf(world) {
  const { own, other, people, bots, otherBots } = world;
  const { live, done, bare, runner } = own.jobs;
  const pinned = world.tokenFor("operator", { scopes: ALL_SCOPES, repositoryId: other.ids.repositoryId });
  return [
    { name: "anonymous" },
    { name: "the operator's cookie", headers: world.browsers.operator.headers },
    ...PEOPLE.map((name) => bearing(name, people[name].token, { standing: name })),
    bearing("a token for another repository", pinned, { isElsewhere: true, isPinned: true }),
    bearing("a job's token", tokenOf(live), { standing: "job", scopes: JOB_SCOPES }),
    bearing("a job's token with no permissions", tokenOf(bare), { standing: "job", scopes: {} }),
    bearing("another repository's job's token", tokenOf(other.jobs.live), { isElsewhere: true }),
    // An installation's token is let in wherever a job's is.
    bearing("an app's token", bots.token, { standing: "job", scopes: JOB_SCOPES, isInstallation: true }),
    bearing("an app's token with no permissions", bots.idle, { standing: "job", scopes: {}, isInstallation: true }),
    bearing("another owner's app's token", otherBots.token, { isElsewhere: true, isInstallation: true }),
    bearing("an app's JWT", bots.app.jwt(), { standing: "app" }),
    ...[
      bearing("a finished job's token", tokenOf(done)),
      bearing("a finished job's credential", done.assignment.credential),
      bearing("a finished job's runtime token", done.variables.ACTIONS_RUNTIME_TOKEN),
      bearing("a finished job's identity token", done.assignment.identity.token),
      bearing("a job's credential", live.assignment.credential, { standing: "attempt" }),
      bearing("a job's runtime token", live.variables.ACTIONS_RUNTIME_TOKEN, { standing: "runtime" }),
      bearing("a job's identity token", live.assignment.identity.token, { standing: "identity" }),
      bearing("a runner's token", runner.token, { standing: "runner" }),
      bearing("a registration token", world.registration.token, { standing: "registration" }),
    ].map((caller) => ({ ...caller, isSpent: true })),
  ];
}

/** The least person whom the rule admits, with exactly its scopes, and with everything but each of them. */
export function narrowCallersFor(world, rule) {
  const [standing] = admitted(rule);
  if (rule.scopes.length === 0) return [];
  const holding = (name, scopes) => bearing(name, world.tokenFor(standing, { scopes }), { standing, scopes });
  const needs = rule.scopes.map((choices) => choices.split("|").map((scope) => scope.split(":")));
  const exact = [0, -1].map((choice) => needs.map((choices) => choices.at(choice)));
  const short = needs.map((choices, index) => {
    const below = choices.map(([scope, level]) => [scope, LEVELS[LEVELS.indexOf(level) - 1]]);
    return holding(`a token short of ${rule.scopes[index]}`, { ...ALL_SCOPES, ...Object.fromEntries(below) });
  });
  return [...exact.map((pairs) => holding(`a token with only ${pairs}`, Object.fromEntries(pairs))), ...short];
}
