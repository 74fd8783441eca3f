// What each `gh` command calls. Whether that is served is for the server to say, so nothing here says "works".

import { type Concern, unknown } from "./concerns.ts";
import { bearerOf, concern, type Need, OWN_API, OWN_REPOSITORY, parseCall, VARIES } from "./needs.ts";
import { SERVICES, type Service } from "./services.ts";
import { type Command, operands, optionValues } from "./shell.ts";

/** By command, or by several with `|` between. With a flag, it is what the flag adds. */
const CALLS: Record<string, string[]> = {
  "pr list|status": ["Repository.pullRequests"],
  "pr view|checkout|checks": ["Repository.pullRequest"],
  "pr diff": ["GET ~/pulls/*"],
  "pr create": ["Mutation.createPullRequest"],
  "pr edit": ["Mutation.updatePullRequest"],
  "pr comment": ["Mutation.addComment"],
  "pr close": ["Mutation.closePullRequest"],
  "pr reopen": ["Mutation.reopenPullRequest"],
  "pr ready": ["Mutation.markPullRequestReadyForReview"],
  "pr review": ["Mutation.addPullRequestReview"],
  "pr merge": ["Mutation.mergePullRequest"],
  "pr merge --auto": ["Mutation.enablePullRequestAutoMerge"],
  "pr close|merge -d|--delete-branch": ["DELETE ~/git/refs/*"],
  "pr update-branch": ["Mutation.updatePullRequestBranch"],
  "pr revert": ["Mutation.revertPullRequest"],
  "pr|issue lock": ["Mutation.lockLockable"],
  "pr|issue unlock": ["Mutation.unlockLockable"],
  "pr|issue create|edit -p|--project|--add-project|--remove-project": ["Mutation.addProjectV2ItemById"],
  "issue list|status": ["Repository.issues"],
  "issue view": ["Repository.issueOrPullRequest"],
  "issue create": ["Mutation.createIssue"],
  "issue edit": ["Mutation.updateIssue"],
  "issue create|edit --type": ["Mutation.updateIssueIssueType"],
  "issue create|edit --parent|--add-sub-issue": ["Mutation.addSubIssue"],
  "issue create|edit --blocked-by|--blocking|--add-blocked-by|--add-blocking": ["Mutation.addBlockedBy"],
  "issue comment": ["Mutation.addComment"],
  "issue close": ["Mutation.closeIssue"],
  "issue reopen": ["Mutation.reopenIssue"],
  "issue delete": ["Mutation.deleteIssue"],
  "issue transfer": ["Mutation.transferIssue"],
  "issue pin": ["Mutation.pinIssue"],
  "issue unpin": ["Mutation.unpinIssue"],
  "issue develop": ["Mutation.createLinkedBranch"],
  "label list": ["Repository.labels"],
  "label create|clone": ["POST ~/labels"],
  "label edit": ["PATCH ~/labels/*"],
  "label delete": ["DELETE ~/labels/*"],
  "release list": ["Repository.releases"],
  "release view|download": ["GET ~/releases/tags/*"],
  "release create": ["POST ~/releases"],
  "release edit": ["PATCH ~/releases/*"],
  "release upload": ["POST ~/releases/*/assets"],
  "release delete": ["DELETE ~/releases/*"],
  "release delete-asset": ["DELETE ~/releases/assets/*"],
  "release verify|verify-asset": ["GET ~/attestations/*"],
  "run list|view|watch": ["GET ~/actions/runs"],
  "run download": ["GET ~/actions/artifacts/*/zip"],
  "run cancel": ["POST ~/actions/runs/*/cancel"],
  "run rerun": ["POST ~/actions/runs/*/rerun"],
  "run delete": ["DELETE ~/actions/runs/*"],
  "workflow list|view": ["GET ~/actions/workflows"],
  "workflow run": ["POST ~/actions/workflows/*/dispatches"],
  "workflow enable": ["PUT ~/actions/workflows/*/enable"],
  "workflow disable": ["PUT ~/actions/workflows/*/disable"],
  "cache|actions-cache list": ["GET ~/actions/caches"],
  "cache|actions-cache delete": ["DELETE ~/actions/caches"],
  "secret list": ["GET ~/actions/secrets"],
  "secret set": ["PUT ~/actions/secrets/*"],
  "secret delete": ["DELETE ~/actions/secrets/*"],
  "variable list|get": ["GET ~/actions/variables"],
  "variable set": ["POST ~/actions/variables"],
  "variable delete": ["DELETE ~/actions/variables/*"],
  "repo view|clone|set-default": ["Query.repository"],
  "repo list": ["Query.repositoryOwner"],
  "repo create": ["Mutation.createRepository"],
  "repo create --template": ["Mutation.cloneTemplateRepository"],
  "repo edit|rename": ["PATCH ~"],
  "repo edit --add-topic|--remove-topic": ["PUT ~/topics"],
  "repo archive": ["Mutation.archiveRepository"],
  "repo unarchive": ["Mutation.unarchiveRepository"],
  "repo delete": ["DELETE ~"],
  "repo fork": ["POST ~/forks"],
  "repo sync": ["POST ~/merge-upstream"],
  "repo autolink": ["GET ~/autolinks"],
  "repo gitignore": ["GET /gitignore/templates"],
  "repo license": ["GET /licenses"],
  "search issues|prs": ["GET /search/issues"],
  "search repos": ["GET /search/repositories"],
  "search code": ["GET /search/code"],
  "search commits": ["GET /search/commits"],
  "gist create": ["POST /gists"],
  "gist view|edit|delete|rename": ["GET /gists/*"],
  "discussion create": ["Mutation.createDiscussion"],
  "discussion comment": ["Mutation.addDiscussionComment"],
  "discussion edit": ["Mutation.updateDiscussion"],
  "auth status": ["Query.viewer"],
  "auth login|logout|token|setup-git|git-credential": [],
  "config get|set|list": [],
};

const ROWS = Object.entries(CALLS).map(([key, calls]) => {
  const [groups = [], verbs = [], flags] = key.split(" ").map((part) => part.split("|"));
  return { groups, verbs, flags, calls };
});

const OF_SERVICES: Record<string, Service> = { project: "projects", attestation: "attestations" };

const FIELD_OPTIONS = ["-f", "-F", "--field", "--raw-field"];
const API_OPTIONS = [
  ...FIELD_OPTIONS,
  ..."-X --method -H --header -q --jq -t --template --input --cache -p --preview --hostname".split(" "),
];

export function needsOfGh({ words, variables }: Command): Need[] {
  const [group = "", verb = "", operand] = operands(words.slice(1), ["-R", "--repo"]);
  if (["", "version", "help"].includes(group) || words.includes("--help")) return [];
  // A step that names its host goes where it went before.
  if ((optionValues(words, "--hostname")[0] ?? variables.GH_HOST) === "github.com") return [];
  const bearer = bearerOf(variables.GH_TOKEN || variables.GITHUB_TOKEN) ?? "unknown";
  const by = group === "api" ? "gh api" : `gh ${group} ${verb}`.trim();
  const needs = group === "api" ? needsOfApi(words.slice(2)) : needsOfCommand(words, group, verb);

  const named =
    optionValues(words, "-R", "--repo")[0] ?? (group === "repo" && verb !== "create" ? operand : variables.GH_REPO);
  const isElsewhere = group !== "api" && named && /^[\w.-]+\/[\w.-]+$/.test(named);
  const other: Need[] = isElsewhere ? [{ kind: "repository", name: named }] : [];
  return [...needs, ...other].map((need) => ({ ...need, by, bearer, isOnPull: group === "pr" }));
}

function needsOfCommand(words: string[], group: string, verb: string): Need[] {
  const service = OF_SERVICES[group];
  if (service) return [concern(SERVICES[service])];
  if (group === "extension") {
    const fix =
      "Use gh's own command if it has one now, as with gh cache. Or give this step GH_HOST: github.com and a token of github.com.";
    return [
      concern({
        topic: "service",
        message: "gh looks for extensions on this server, and they are on github.com.",
        fix,
      }),
    ];
  }
  const has = (flag: string): boolean => words.some((word) => word.split("=")[0] === flag);
  const rows = ROWS.filter(
    ({ groups, verbs, flags }) => groups.includes(group) && verbs.includes(verb) && (flags?.some(has) ?? true),
  );
  if (rows.length === 0)
    return [
      concern(unknown(`It is not known what gh ${group} ${verb} calls.`, "Look for it in docs/gh.md, or try it.")),
    ];
  const approves = group === "pr" && verb === "review" && ["-a", "--approve"].some(has);
  const approval: Need[] = approves
    ? [{ kind: "rest", route: `POST /repos/${OWN_REPOSITORY}/pulls/${VARIES}/reviews`, fields: { event: "APPROVE" } }]
    : [];
  return [...rows.flatMap(({ calls }) => calls.map(parseCall)), ...approval];
}

function needsOfApi(words: string[]): Need[] {
  const [address = VARIES] = operands(words, API_OPTIONS);
  const pairs = optionValues(words, ...FIELD_OPTIONS).map((pair) => pair.split(/=(.*)/s, 2));
  const fields: Record<string, string> = Object.fromEntries(pairs);
  if (address === "graphql") return [{ kind: "graphql", query: fields.query ?? VARIES }];
  const hasBody = pairs.length > 0 || optionValues(words, "--input").length > 0;
  const method = optionValues(words, "-X", "--method").at(-1) ?? (hasBody ? "POST" : "GET");
  if (address.startsWith("https://api.github.com")) return [concern(askedOfGitHub("gh api"))];
  const path = address.replace(OWN_API, "").replace(":owner/:repo", OWN_REPOSITORY).replace(/^\/?/, "/");
  return [{ kind: "rest", route: `${method.toUpperCase()} ${path}`, fields }];
}

export function askedOfGitHub(by: string): Concern {
  return {
    topic: "api",
    message: `${by} goes to GitHub by name, with the job's token or about this repository.`,
    fix: "Write $GITHUB_API_URL or $GITHUB_SERVER_URL for this server. For GitHub itself, send no token, or a github.com token from a secret.",
  };
}
