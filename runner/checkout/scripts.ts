// The parts of a checkout that run on the job's machine, as lines of `sh`. All but `enter` start in the checkout.
import type { Credentials } from "./credentials.ts";
import { words } from "./job-shell.ts";
import { checkoutArguments, type FetchPlan, REMOTE_BRANCHES, refspecsOf } from "./plan.ts";
import type { CheckoutRequest } from "./request.ts";

// The folder itself stays, because a process may be running in it.
const EMPTY_FOLDER = 'for entry in * .[!.]* ..?*; do [ ! -e "$entry" ] && [ ! -L "$entry" ] || rm -rf "./$entry"; done';

export function enter({ folder }: CheckoutRequest): string {
  return `cd ${words(folder)}`;
}

/** As on GitHub, whatever is in the way is deleted. */
export function enterEmptied(request: CheckoutRequest): string[] {
  const folder = words(request.folder);
  const make = `[ -d ${folder} ] || { rm -f ${folder}; mkdir -p ${folder}; }`;
  return [make, enter(request), request.isImplicit ? "[ ! -e .git ] || rm -rf .git" : EMPTY_FOLDER];
}

/** Fails unless the folder holds a sound repository of this address, which it makes ready for another fetch. */
export function reuse({ clean }: CheckoutRequest, url: string, credentials: Credentials): string[] {
  return [
    `[ "$(git config --file .git/config --get remote.origin.url)" = ${words(url)} ]`,
    "rm -f .git/index.lock .git/shallow.lock",
    "git checkout --quiet --detach",
    "git for-each-ref --format='%(refname:lstrip=2)' refs/heads | while read -r name; do git branch -qD -- \"$name\"; done",
    "git submodule status > /dev/null",
    ...(clean ? ["git clean -ffdxq", "git reset --quiet --hard HEAD"] : []),
    ...credentials.removeSettings(),
  ];
}

export function moveIn(staged: string, hasFiles: boolean): string[] {
  const from = words(staged);
  return hasFiles ? [`cp -RPf ${from}/. .`, `rm -rf ${from}`] : [`mv ${from} .git`];
}

export function init(url: string, { object }: FetchPlan): string[] {
  const format = object.length === 64 ? " --object-format=sha256" : "";
  return [`git init --quiet${format}`, `git remote add -- origin ${words(url)}`];
}

export function fetch({ filter }: CheckoutRequest, plan: FetchPlan): string[] {
  const { depth, localRef, object } = plan;
  const flags = [
    "--progress",
    "--no-tags",
    "--prune",
    "--no-recurse-submodules",
    ...(filter ? [`--filter=${filter}`] : []),
  ];
  const history = depth > 0 ? `--depth=${depth}` : "$([ ! -f .git/shallow ] || echo --unshallow)";
  return [
    "git config --local gc.auto 0",
    ...(localRef?.startsWith(REMOTE_BRANCHES) ? removeRefsInTheWay(localRef) : []),
    `git -c protocol.version=2 fetch ${words(...flags)} ${history} origin ${words(...refspecsOf(plan))}`,
    ...(localRef ? [words("git", "update-ref", localRef, object)] : []),
  ];
}

/** A branch `a` that an earlier checkout fetched keeps `a/b` from being made, and the other way round. */
function removeRefsInTheWay(ref: string): string[] {
  const remove = 'git update-ref -d "$name"';
  return [
    `ref=${words(ref)}`,
    `git for-each-ref --format='%(refname)' ${REMOTE_BRANCHES} | while read -r name; do`,
    `  case $name in "$ref"/*) ${remove} ;; esac; case $ref in "$name"/*) ${remove} ;; esac`,
    "done",
  ];
}

export function writeFiles({ lfs, sparse }: CheckoutRequest, plan: FetchPlan, isReused: boolean): string[] {
  const lines = lfs ? ["git lfs install --local"] : [];
  // All at once, which is faster than one by one. A sparse checkout fetches only those that it meets.
  if (lfs && !sparse) lines.push(words("git", "lfs", "fetch", "origin", plan.localRef ?? plan.object));
  if (sparse?.cone) {
    lines.push(words("git", "sparse-checkout", "set", ...sparse.patterns));
  } else if (sparse) {
    lines.push("git config core.sparseCheckout true", "mkdir -p .git/info");
    lines.push(`printf '%s\\n' ${words("", ...sparse.patterns)} >> .git/info/sparse-checkout`);
  } else if (isReused) {
    const unset = (key: string): string => `git config --local --unset-all ${key} || :`;
    lines.push("if [ -f .git/info/sparse-checkout ]; then git sparse-checkout disable");
    lines.push(unset("extensions.worktreeConfig"), unset("core.sparseCheckout"), "fi");
  }
  return [...lines, words("git", "checkout", "--progress", "--force", ...checkoutArguments(plan))];
}

export function updateSubmodules({ submodules, depth }: CheckoutRequest, credentials: Credentials): string[] {
  const recursive = submodules === "recursive" ? " --recursive" : "";
  const history = depth > 0 ? ` --depth=${depth}` : "";
  const inEach = ["set -e", "git config --local gc.auto 0", ...credentials.persistInSubmodule()].join("\n");
  return [
    `git submodule sync${recursive}`,
    `git -c protocol.version=2 submodule update --init --force --progress${history}${recursive}`,
    `CHECKOUT_HEADERS=${words(credentials.headersText)} git submodule foreach --quiet${recursive} ${words(inEach)}`,
  ];
}
