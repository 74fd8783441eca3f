// A bare copy of the repository on this machine, from which its history and its LFS objects are sent on.
import { rm } from "node:fs/promises";
import * as v from "valibot";
import { messageOf, refuse } from "../../../common/refusal.ts";
import { MINUTE } from "../../../common/time.ts";
import { validate } from "../../../common/validate.ts";
import { type LfsPointer, listNewPointers } from "../../../git/lfs-pointers.ts";
import { initBare, listStagedRefs } from "../../../git/refs.ts";
import { type GitOptions, git } from "../../../git/spawn.ts";
import { findEntry, listTree, readBlobs } from "../../../git/trees.ts";
import { LARGEST_FILE_BYTES } from "../../../workflow/document.ts";
import { chooseWorkflowPaths, WORKFLOW_FOLDERS } from "../../../workflow/references.ts";
import type { Files } from "../report/survey.ts";

const STAGE = "refs/source/";
const LFS_TYPE = "application/vnd.git-lfs+json";

const LfsPlan = v.object({
  oid: v.string(),
  actions: v.optional(
    v.object({ download: v.object({ href: v.string(), header: v.optional(v.record(v.string(), v.string())) }) }),
  ),
});
export type LfsPlan = v.InferOutput<typeof LfsPlan>;

export class BareClone {
  readonly #authorization: string | undefined;

  constructor(
    readonly directory: string,
    private readonly url: string,
    token: string | undefined,
  ) {
    this.#authorization = token && `Basic ${btoa(`x-access-token:${token}`)}`;
  }

  /** An import that was killed leaves git's locks, and files that were on their way. */
  async clearLeftovers(): Promise<void> {
    for (const pattern of ["**/*.lock", "transfer-*"]) {
      for await (const path of new Bun.Glob(pattern).scan({ cwd: this.directory, absolute: true }))
        await rm(path, { force: true });
    }
  }

  /** Every branch, tag and pull request's head, under its own name. */
  fetchEverything(): Promise<Map<string, string>> {
    return this.#fetch(["--prune"], ["heads/*", "tags/*", "pull/*/head"]);
  }

  /** One branch, without its history. The pattern lets an empty repository have none. */
  fetchTip(branch: string): Promise<Map<string, string>> {
    return this.#fetch(["--depth=1"], [`heads/${branch}*`]);
  }

  async #fetch(flags: string[], patterns: string[]): Promise<Map<string, string>> {
    const options: GitOptions = {
      env: { GIT_ALLOW_PROTOCOL: "http:https" },
      // Git would send the header on to wherever a redirect led.
      config: this.#authorization
        ? { "http.extraHeader": `Authorization: ${this.#authorization}`, "http.followRedirects": "false" }
        : {},
    };
    const refspecs = patterns.map((pattern) => `+refs/${pattern}:${STAGE}${pattern}`);
    await initBare(this.directory);
    const args = ["fetch", "--quiet", "--no-tags", "--no-auto-gc", ...flags, "--end-of-options", this.url, ...refspecs];
    await git(this.directory, args, options).catch((error) => refuse("gone", messageOf(error)));
    return listStagedRefs(this.directory, STAGE);
  }

  async filesAt(commit: string | undefined): Promise<Files> {
    const folders = WORKFLOW_FOLDERS.map((folder) => `${folder}/`);
    const entries = commit ? await listTree(this.directory, commit, folders) : [];
    return {
      workflows: chooseWorkflowPaths(entries.filter(({ type }) => type === "blob").map(({ path }) => path)),
      read: async (path) => {
        const entry = commit ? await findEntry(this.directory, commit, path) : undefined;
        if (entry?.type !== "blob") return undefined;
        // The parser refuses a file that is over the limit, whatever is in it.
        if (entry.size > LARGEST_FILE_BYTES) return " ".repeat(LARGEST_FILE_BYTES + 1);
        return (await readBlobs(this.directory, [entry]))[0]?.toString();
      },
    };
  }

  async lfsPointers(tips: string[]): Promise<LfsPointer[]> {
    const pointers = await listNewPointers(this.directory, tips);
    return [...new Map(pointers.map((pointer) => [pointer.oid, pointer])).values()];
  }

  /** GitHub's API does not know of wikis, but on every host one is a repository beside this one. */
  async hasWiki(): Promise<boolean> {
    const response = await fetch(`${this.url.replace(/(\.git)?$/, ".wiki.git")}/info/refs?service=git-upload-pack`, {
      headers: this.#authorization ? { authorization: this.#authorization } : {},
      redirect: "manual",
      signal: AbortSignal.timeout(MINUTE),
    });
    const advertised = await response.text();
    return response.ok && advertised.includes(" refs/heads/");
  }

  /** Where each object is to be had. One that the source does not have has no `actions`. */
  async planLfsDownloads(objects: LfsPointer[]): Promise<LfsPlan[]> {
    const response = await fetch(`${this.url.replace(/(\.git)?$/, ".git")}/info/lfs/objects/batch`, {
      method: "POST",
      headers: {
        accept: LFS_TYPE,
        "content-type": LFS_TYPE,
        ...(this.#authorization ? { authorization: this.#authorization } : {}),
      },
      body: JSON.stringify({ operation: "download", transfers: ["basic"], objects }),
    });
    const body = await response.json().catch(() => ({}));
    if (!response.ok) refuse("gone", `The source's LFS server answered ${response.status}. ${body.message ?? ""}`);
    return validate(v.object({ objects: v.array(LfsPlan) }), body).objects;
  }
}
