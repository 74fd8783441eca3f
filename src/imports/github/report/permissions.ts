// Which `permissions` let a job's token make a call. A test holds this to the rules in fixtures/access.
// Only writing is judged: a job that may read something on GitHub may read it here.

/** Any one of these at `write` will do. With none, no permission is needed, and "never" is for what no job may do. */
export type Wanted = string[] | "never";

const DISCUSSING = ["issues", "pull-requests"];
const CHECKING = ["checks", "statuses"];

/** The first that matches the method and the path under the repository. */
const UNDER_A_REPOSITORY: [RegExp, Wanted][] = [
  [/^\w+ .*\/(organization-)?(secrets|variables)\b/, "never"],
  [/^\w+ \/(hooks|keys|teams|installation|collaborators$)/, "never"],
  [/^GET |^PUT \/code-scanning\/analysis\/status/, []],
  [/\/(protection|pending_deployments|approve|enable|disable)$|^\w+ \/actions\/permissions/, "never"],
  [/^\w+ \/(actions|dispatches)|\/rerequest$/, ["actions"]],
  [/^\w+ \/(git|contents|releases|merges|merge-upstream|branches)\b|\/(merge|update-branch)$/, ["contents"]],
  [/^\w+ \/(statuses|check-runs)/, CHECKING],
  [/^POST \/issues$/, ["issues"]],
  // An issue's number may be a pull request's.
  [/^\w+ \/(issues|labels|milestones|pulls\/comments)/, DISCUSSING],
  [/^\w+ \/pulls/, ["pull-requests"]],
  [/^\w+ \/deployments/, ["deployments"]],
  [/^\w+ \/code-scanning/, ["security-events"]],
];

const OPEN_TO_JOBS =
  /^POST \/markdown|^GET \/(meta|rate_limit|search|repositories|apps\/|users\/[^/]+(\/(orgs|repos))?$|orgs\/[^/]+(\/(public_members|repos))?$)/;

/** `endpoint` is as the server lists it. */
export function wantedByEndpoint(endpoint: string): Wanted {
  const tail = endpoint.replace(" /repos/{owner}/{repo}", " ");
  if (tail === endpoint) return OPEN_TO_JOBS.test(endpoint) ? [] : "never";
  return UNDER_A_REPOSITORY.find(([pattern]) => pattern.test(tail))?.[1] ?? "never";
}

const MUTATIONS: [RegExp, Wanted][] = [
  [/Repository$|^enqueue/, "never"],
  [/Ref$|OnBranch$|^(merge|enable)PullRequest|^updatePullRequestBranch/, ["contents"]],
  [/^(update|delete)PullRequestReviewComment/, DISCUSSING],
  [/PullRequest|Review/, ["pull-requests"]],
  [/Issue$/, ["issues"]],
];

export function wantedByMutation(name: string): Wanted {
  return MUTATIONS.find(([pattern]) => pattern.test(name))?.[1] ?? DISCUSSING;
}
