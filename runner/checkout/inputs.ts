// The inputs of actions/checkout, read as it reads them.
import { resolve } from "node:path";
import { quote } from "../../src/common/words.ts";
import { shortName, TRIES } from "../../src/git/refs.ts";
import type { Job } from "../job/job.ts";
import { isInside } from "../machine/mounts.ts";
import { refuseForkCode } from "./fork-guard.ts";
import { type CheckoutRequest, narrowing, ownCommit, ownServers } from "./request.ts";

export const INPUT_DEFAULTS = {
  repository: "${{ github.repository }}",
  ref: "",
  token: "${{ github.token }}",
  "ssh-key": "",
  "ssh-known-hosts": "",
  "ssh-strict": "true",
  "ssh-user": "git",
  "persist-credentials": "true",
  path: "",
  clean: "true",
  filter: "",
  "sparse-checkout": "",
  "sparse-checkout-cone-mode": "true",
  "fetch-depth": "1",
  "fetch-tags": "false",
  // The real action reads this one and never passes it on to git.
  "show-progress": "true",
  lfs: "false",
  submodules: "false",
  "set-safe-directory": "true",
  "github-server-url": "",
  "allow-unsafe-pr-checkout": "false",
};

type InputName = keyof typeof INPUT_DEFAULTS;

// Only ASCII space is passed over, because a fork's branch may be named with other kinds around a commit's id.
const COMMIT_ID = /^[\t-\r ]*([0-9a-f]{40}|[0-9a-f]{64})[\t-\r ]*$/i;

/** Version 6 moved the token out of the repository's settings, and began to refuse a tag that has moved. */
const BEFORE_VERSION_6 = /@(releases\/)?v[1-5](\.|$)/;

export function readInputs(job: Job, uses: string, inputs: Record<string, string>): CheckoutRequest {
  const text = (name: InputName): string => (inputs[name] ?? "").trim();
  const isOn = (name: InputName): boolean => (text(name) || INPUT_DEFAULTS[name]).toLowerCase() === "true";
  const isOld = BEFORE_VERSION_6.test(uses);

  const own = ownCommit(job);
  const repository = readRepository(text("repository") || own.repository);
  // The server has no ref by a try's name, so that name stands for its commit.
  const isOwnRef = !text("ref") || (own.ref.startsWith(TRIES) && [own.ref, shortName(own.ref)].includes(text("ref")));
  const isOwnCommit = isOwnRef && repository.toLowerCase() === own.repository.toLowerCase();
  const commit = COMMIT_ID.exec(inputs.ref ?? "")?.[1]?.toLowerCase();
  const wanted = isOwnCommit ? { ...own, repository } : { repository, ref: commit ? "" : text("ref"), commit };
  if (!isOwnCommit && !isOn("allow-unsafe-pr-checkout")) refuseForkCode(job.assignment.contexts.github, wanted);

  if (!text("token")) throw new Error('The input "token" is empty. Check that the secret which it names exists.');
  const otherServer = readServer(job, text("github-server-url"));
  const isTokenUseless = otherServer && text("token") === job.assignment.contexts.github.token;
  const key = text("ssh-key");
  const ssh = {
    key,
    knownHosts: text("ssh-known-hosts"),
    isStrict: isOn("ssh-strict"),
    user: text("ssh-user") || "git",
  };
  const patterns = text("sparse-checkout")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const isSparse = patterns.length > 0;
  const narrowed = repository.toLowerCase() === own.repository.toLowerCase() ? narrowing(job) : undefined;
  const nested = text("submodules").toLowerCase() === "recursive" ? "recursive" : undefined;
  const place = isOld ? "config" : "file";
  return {
    ...wanted,
    otherServer,
    folder: readFolder(job, text("path")),
    refusesMovedTag: !isOld && !job.local,
    token: isTokenUseless ? undefined : text("token"),
    ssh: key ? ssh : undefined,
    // Unlike the other switches, this one is off when it is empty.
    persist: text("persist-credentials").toLowerCase() === "true" ? place : undefined,
    depth: Math.max(Math.floor(Number(text("fetch-depth") || 1)) || 0, 0),
    tags: isOn("fetch-tags"),
    filter: text("filter") || (isSparse ? "blob:none" : undefined),
    sparse: narrowed ?? (isSparse ? { patterns, cone: isOn("sparse-checkout-cone-mode") } : undefined),
    submodules: isOn("submodules") ? "top" : nested,
    lfs: isOn("lfs"),
    clean: isOn("clean"),
    safeDirectory: isOn("set-safe-directory"),
  };
}

function readRepository(name: string): string {
  const isValid = /^[\w.-]+\/[\w.-]+$/.test(name) && !name.split("/").some((part) => /^\.\.?$/.test(part));
  if (!isValid) throw new Error(`The repository ${quote(name)} is not owner/name.`);
  return name;
}

function readFolder({ folders }: Job, path: string): string {
  const folder = resolve(folders.workspace, path);
  if (!isInside(folder, folders.workspace)) throw new Error(`${path} is outside the workspace.`);
  if (folder.includes("\n")) throw new Error(`The path ${quote(path)} has more than one line.`);
  return folder;
}

/** Nothing for the job's own server. */
export function readServer(job: Job, address: string): string | undefined {
  if (!address) return undefined;
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error(`The github-server-url ${quote(address)} is not an address such as https://git.example.com.`);
  }
  return ownServers(job).includes(url.origin) ? undefined : url.origin;
}
