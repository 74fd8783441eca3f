// What actions/checkout leaves behind. world.ts describes the repositories, and probe.sh the facts.
//
// A case has the `with` of one checkout, or else `steps`, in which an object is a checkout's inputs and a string is a
// script. `on` names the event. `after` is what holds once the post steps have run. `unlikeReal` marks a case in which
// the real action leaves something behind by mistake.
const TOKEN = "${{ secrets.READER }}";
const SSH = { "ssh-key": "${{ secrets.SSH_KEY }}", "ssh-known-hosts": "${{ vars.HOST_KEY }}" };
const LIBRARY = { repository: "acme/library", token: TOKEN };
const PULL = "${{ github.event.pull_request.number }}";
const has = (text) => ({ has: text });

const ON_MAIN = "heads/main remotes/origin/main";
const BRANCHES = "remotes/origin/main remotes/origin/moving remotes/origin/topic remotes/origin/topic-two/x";
const TAGS = "tags/light tags/moved tags/topic tags/v1 tags/v1.1";
const FILES = "a/one.txt b/two.txt model.bin readme.txt";
const DIRTY = "echo changed > readme.txt; echo new > new.txt; git branch extra HEAD; touch .git/index.lock";
const NOTHING_KEPT = { credentials: "", temp: "" };

export const CASES = {
  "takes one commit of the branch, and keeps the token until the post step": {
    leaves: {
      ...{ commit: "third", head: "main", upstream: "origin/main", refs: ON_MAIN, commits: "1", files: FILES },
      ...{ status: "", model: "version", config: has("gc.auto=0"), ref: "refs/heads/main", output: "third" },
      ...{ credentials: "includeif", temp: "git-credentials-ID.config", reachesOrigin: "yes", global: "" },
    },
    after: NOTHING_KEPT,
  },
  "keeps the token in the repository's settings before version 6": {
    version: "v4",
    leaves: { credentials: "http", temp: "", reachesOrigin: "yes" },
    after: NOTHING_KEPT,
  },
  "lets a work tree use the token": {
    steps: [{}, "git worktree add --quiet ../beside && git -C ../beside ls-remote origin"],
  },
  "keeps no token when asked not to": {
    with: { "persist-credentials": false },
    leaves: { ...NOTHING_KEPT, reachesOrigin: "no" },
  },
  "passes its post step when the repository is gone": {
    steps: [{}, "rm -rf .git"],
    leaves: { commit: undefined },
    after: { temp: "" },
    unlikeReal: true,
  },
  "takes the switches that change nothing": {
    with: { "show-progress": false, "set-safe-directory": false, "github-server-url": "${{ github.server_url }}/" },
    leaves: { commit: "third", global: "", reachesOrigin: "yes" },
  },
  "obeys the job's own git settings": {
    steps: ["git config --global core.autocrlf true", {}],
    leaves: { readme: "threeR", status: "" },
  },

  "takes two commits": { with: { "fetch-depth": 2 }, leaves: { commits: "2", refs: ON_MAIN, describe: "" } },
  "takes a depth beyond the history": { with: { "fetch-depth": 9 }, leaves: { commits: "3", shallow: "" } },
  "takes every branch and tag at depth 0": {
    with: { "fetch-depth": 0 },
    leaves: { commits: "3", refs: `heads/main ${BRANCHES} ${TAGS}`, describe: "v1-1", shallow: "" },
  },
  "takes a depth that is no number for 0": { with: { "fetch-depth": "all" }, leaves: { commits: "3" } },
  "takes the tags at a depth": { with: { "fetch-tags": true }, leaves: { commits: "1", refs: `${ON_MAIN} ${TAGS}` } },
  "takes the run's commit of a branch that has moved": { on: "moving", leaves: { commit: "second", head: "moving" } },
  "does that at depth 0 too": {
    on: "moving",
    with: { "fetch-depth": 0 },
    leaves: { commit: "second", upstream: "origin/moving", status: "" },
  },

  "keeps a tag's annotation": {
    on: "tag",
    leaves: { head: "detached", refs: "tags/v1", describe: "v1", ref: "refs/tags/v1", output: "second" },
  },
  "keeps it at depth 0": { on: "tag", with: { "fetch-depth": 0 }, leaves: { describe: "v1", commits: "2" } },
  "keeps it among the other tags": { on: "tag", with: { "fetch-tags": true }, leaves: { describe: "v1", refs: TAGS } },
  "refuses a tag that has moved": { on: "moved", fails: "has been moved" },
  "takes the run's commit of that tag before version 6": { on: "moved", version: "v4", leaves: { commit: "second" } },
  "takes a pull request's merge": {
    on: "pull",
    leaves: { commit: "merge", head: "detached", refs: "remotes/pull/1/merge", ref: "refs/pull/1/merge" },
  },
  "takes both of its parents at depth 2": { on: "pull", with: { "fetch-depth": 2 }, leaves: { commits: "3" } },
  "takes it with every branch at depth 0": {
    on: "pull",
    with: { "fetch-depth": 0 },
    leaves: { refs: `${BRANCHES} remotes/pull/1/merge ${TAGS}` },
  },

  "prefers a branch to a tag, and takes the names that start with it": {
    with: { ref: "topic" },
    leaves: {
      commit: "topic",
      ref: "topic",
      refs: "heads/topic remotes/origin/topic remotes/origin/topic-two/x tags/topic",
    },
  },
  "takes a tag by its short name": {
    with: { ref: "v1" },
    leaves: { head: "detached", refs: "tags/v1 tags/v1.1", describe: "v1", output: "second" },
  },
  "takes a branch by its full name": {
    with: { ref: "refs/heads/topic" },
    leaves: { refs: "heads/topic remotes/origin/topic" },
  },
  "takes a tag by its full name": { with: { ref: "refs/tags/light" }, leaves: { commit: "first", refs: "tags/light" } },
  "takes a pull request's head": { with: { ref: "refs/pull/1/head" }, leaves: { refs: "remotes/pull/1/head" } },
  "takes another kind of ref": { with: { ref: "refs/builds/7" }, leaves: { commit: "first", refs: "builds/7" } },
  "takes a commit by its id": { with: { ref: "${{ vars.FIRST }}" }, leaves: { commit: "first", refs: "", ref: "" } },
  "refuses a ref that does not exist": { with: { ref: "nothing" }, fails: "no branch or tag" },

  "takes another repository's default branch, into a folder whose name starts with dots": {
    with: { ...LIBRARY, path: "..x/it's here" },
    path: "..x/it's here",
    leaves: { commit: "library", head: "trunk", ref: "refs/heads/trunk", reachesOrigin: "yes" },
    after: NOTHING_KEPT,
  },
  "refuses a repository that the token may not read": { with: { repository: "acme/library" }, fails: "no repository" },
  "refuses an empty token": { with: { token: "" }, fails: "is empty" },
  "refuses a name with no owner": { with: { repository: "library" }, fails: "not owner/name" },
  "refuses a path outside the workspace": { with: { path: "../out" }, fails: "outside the workspace" },
  "takes a repository from another server": {
    with: { "github-server-url": "${{ vars.OTHER_SERVER }}", repository: "acme/far", token: "${{ secrets.FAR }}" },
    leaves: { commit: "far", reachesOrigin: "yes" },
    after: NOTHING_KEPT,
  },

  "deletes what was in the folder": { steps: ["mkdir x; touch x/y .z", {}], leaves: { files: FILES } },
  "deletes a file in the folder's place": { steps: ["touch x", { path: "x" }], path: "x", leaves: { files: FILES } },
  "deletes another repository": {
    steps: [{ ...LIBRARY, "persist-credentials": false }, {}],
    leaves: { files: FILES, refs: ON_MAIN },
  },
  "cleans its own repository, and keeps what that has fetched": {
    steps: [{ ref: "topic-two/x" }, DIRTY, {}],
    leaves: {
      status: "",
      head: "main",
      refs: has(`${ON_MAIN} remotes/origin/topic`),
      temp: "git-credentials-ID.config",
    },
    after: NOTHING_KEPT,
  },
  "leaves new files when asked not to clean": {
    steps: [{}, DIRTY, { clean: false }],
    leaves: { status: "?? new.txt", readme: "three", refs: ON_MAIN },
  },
  "deepens its own repository": { steps: [{}, { "fetch-depth": 0 }], leaves: { commits: "3", shallow: "" } },
  "removes a fetched branch that is in the way": {
    steps: [{}, "git update-ref refs/remotes/origin/topic-two HEAD", { ref: "topic-two/x" }],
    leaves: { head: "topic-two/x" },
  },
  "takes back the token of an earlier checkout": {
    steps: [{}, { "persist-credentials": false }],
    leaves: { ...NOTHING_KEPT, reachesOrigin: "no" },
  },

  "makes a partial clone with a filter": {
    with: { filter: "blob:none", "fetch-depth": 0 },
    leaves: { files: FILES, missing: "some", config: has("remote.origin.partialclonefilter=blob:none") },
  },
  "makes a sparse one of folders": {
    with: { "sparse-checkout": "a\n" },
    leaves: { files: "a/one.txt model.bin readme.txt", sparse: "a", missing: "some" },
  },
  "makes a sparse one of patterns, with no token kept": {
    with: {
      "sparse-checkout": "two.txt\n/readme.txt",
      "sparse-checkout-cone-mode": false,
      "persist-credentials": false,
    },
    leaves: { files: "b/two.txt readme.txt" },
  },
  "makes a sparse one whole again": { steps: [{ "sparse-checkout": "a" }, {}], leaves: { files: FILES, sparse: "" } },
  "does that after patterns too": {
    steps: [{ "sparse-checkout": "two.txt", "sparse-checkout-cone-mode": false }, {}],
    leaves: { files: FILES },
    unlikeReal: true,
  },

  "fetches LFS files": { with: { lfs: true }, leaves: { model: "weights", status: "", hooks: has("pre-push") } },
  "fetches them over SSH": { with: { ...SSH, lfs: true }, leaves: { model: "weights" } },
  "fetches them in a sparse checkout": { with: { lfs: true, "sparse-checkout": "a" }, leaves: { model: "weights" } },

  "fetches a submodule that has an SSH address with the token": {
    steps: [{ submodules: true, token: TOKEN }, "git -C library ls-remote origin"],
    leaves: { submodules: "library:1", submoduleConfig: has("url.SERVER/.insteadof=git@127.0.0.1:") },
    after: { ...NOTHING_KEPT, submoduleConfig: { lacks: "includeif" } },
  },
  "fetches submodules within submodules, with their history": {
    with: { submodules: "recursive", token: TOKEN, "fetch-depth": 0 },
    leaves: { submodules: "library:2 library/nested:1" },
  },
  "keeps the token in a submodule's settings before version 6": {
    version: "v4",
    with: { submodules: true, token: TOKEN },
    leaves: { submoduleConfig: has("extraheader") },
    after: { submoduleConfig: { lacks: "extraheader" } },
  },
  "fetches submodules a second time, and keeps no token in them": {
    steps: [
      { submodules: true, token: TOKEN },
      { submodules: "recursive", token: TOKEN, "persist-credentials": false },
    ],
    leaves: { submodules: "library:1 library/nested:1", submoduleConfig: { lacks: "includeif" } },
  },

  "fetches with an SSH key, submodules too, and keeps the key until the post step": {
    with: { ...SSH, submodules: true },
    leaves: {
      ...{ config: has("remote.origin.url=git@127.0.0.1:acme/app.git"), reachesOrigin: "yes", submodules: "library:1" },
      ...{ credentials: "core includeif", temp: "ID ID_known_hosts git-credentials-ID.config" },
    },
    after: { ...NOTHING_KEPT, submoduleConfig: { lacks: "sshcommand" } },
  },
  "fetches a default branch as another SSH user, and keeps no key": {
    with: { ...SSH, repository: "acme/library", "ssh-user": "deploy", "persist-credentials": false },
    leaves: { head: "trunk", config: has("remote.origin.url=deploy@127.0.0.1:acme/library.git"), ...NOTHING_KEPT },
  },
  "refuses an unknown SSH host": { with: { ...SSH, "ssh-known-hosts": "" }, fails: "Host key verification failed" },
  "leaves an unknown host to ssh's own settings when it is not strict": {
    with: { ...SSH, "ssh-known-hosts": "", "ssh-strict": false },
    leaves: { commit: "third" },
  },

  "takes the base under pull_request_target": { on: "fork", leaves: { commit: "third" } },
  "refuses a fork's commit there": {
    on: "fork",
    with: { ref: "${{ github.event.pull_request.head.sha }}" },
    fails: "a fork's code",
  },
  "refuses its pull request's ref": { on: "fork", with: { ref: `refs/pull/${PULL}/merge` }, fails: "a fork's code" },
  "refuses the fork itself, in version 4 too": {
    on: "fork",
    version: "v4",
    with: { repository: "${{ github.event.pull_request.head.repo.full_name }}", ref: "patch" },
    fails: "a fork's code",
  },
  "takes a fork's commit when that is allowed": {
    on: "fork",
    with: { ref: "${{ github.event.pull_request.head.sha }}", "allow-unsafe-pr-checkout": true },
    leaves: { commit: "patch" },
  },
  "takes a pull request's head there when it is no fork's": {
    on: "target",
    with: { ref: `refs/pull/${PULL}/head` },
    leaves: { commit: "topic" },
  },
  "refuses a fork's commit under workflow_run": {
    on: "afterFork",
    with: { ref: "${{ github.event.workflow_run.head_sha }}" },
    fails: "a fork's code",
  },
};
