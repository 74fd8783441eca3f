import { statSync } from "node:fs";
import { isIPv4 } from "node:net";
import { homedir, hostname } from "node:os";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { Numeric, Pairs, Positive, Whole, Words, YesOrNo } from "../src/common/fields.ts";
import { ISOLATION_CHOICES } from "../src/protocol/messages.ts";

export const CACHE_HOME: string = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "reviewos");
export const DEFAULT_TOOL_CACHE: string = join(CACHE_HOME, "tools");

const Folder = v.pipe(
  v.string(),
  v.transform((path) => resolve(path)),
);

const ExistingFolder = v.pipe(
  Folder,
  v.check((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true, "must be a folder that exists"),
);

const Paths = v.pipe(
  Words,
  v.mapItems((path) => resolve(path)),
);

function isRange(text: string): boolean {
  return isIPv4(text.replace(/\/([12]?\d|3[0-2])$/, ""));
}

const ServerUrl = v.pipe(
  v.string(),
  v.regex(/^https?:\/\//i, "must start with http:// or https://"),
  v.url(),
  v.transform((url) => new URL(url).origin),
);

/** The keys of `runner.toml`. `docs/runners.md` describes each. */
export const RunnerSettings = v.object({
  url: ServerUrl,
  token: v.optional(v.string()),
  name: v.optional(v.string(), hostname()),
  queue: v.optional(v.string()),
  work: v.optional(Folder, join(CACHE_HOME, "work")),
  tool_cache: v.optional(Folder, DEFAULT_TOOL_CACHE),
  capacity: v.optional(Positive, 1),
  jobs: v.optional(Positive),
  idle_timeout: v.optional(v.pipe(Numeric, v.gtValue(0))),
  labels: v.optional(Words, defaultLabels),
  tags: v.optional(Pairs, {}),
  require_signatures: v.optional(YesOrNo, false),
  step_keys: v.optional(v.string()),
  pass_env: v.optional(v.pipe(Words, v.excludes("REVIEWOS_TOKEN", "must not give jobs the runner's token")), []),
  hooks: v.optional(ExistingFolder),
  isolation: v.optional(v.picklist(ISOLATION_CHOICES), "auto"),
  home_template: v.optional(ExistingFolder),
  untrusted_home_template: v.optional(ExistingFolder),
  shells: v.optional(YesOrNo),
  keep_mib: v.optional(Whole, 10 * 1024),
  share_home: v.optional(YesOrNo, false),
  job_processes: v.optional(v.pipe(Positive, v.minValue(64))),
  job_memory_mib: v.optional(v.pipe(Positive, v.minValue(128))),
  // Not in the user's home, which an ordinary user could then not remove: its files belong to subordinate ids.
  sandbox_cache: v.optional(Folder, `/var/tmp/reviewos-sandbox-${process.getuid?.()}`),
  sandbox_user: v.optional(v.string(), "nobody"),
  sandbox_show: v.optional(Paths, []),
  sandbox_hide: v.optional(Paths, []),
  untrusted_allow: v.optional(
    v.pipe(Words, v.everyItem(isRange, "must be IPv4 addresses or ranges, as in 10.1.0.0/16")),
    [],
  ),
  images: v.optional(Pairs, {}),
  container_engine: v.optional(v.picklist(["auto", "podman", "docker", "none"]), "auto"),
  container_pull: v.optional(v.picklist(["missing", "always"]), "missing"),
  container_options: v.optional(Words, []),
  container_volumes: v.optional(Paths, []),
});

export type RunnerSettings = v.InferOutput<typeof RunnerSettings>;

/** Workflows written for GitHub ask for its machines by name, so a runner answers to the ones that it resembles. */
export function defaultLabels(): string[] {
  const own = ["self-hosted", "local", process.arch];
  if (process.platform === "darwin") return ["macos-latest", "macos", ...own];
  const versions = ["22.04", "24.04", "26.04"].map(
    (version) => `ubuntu-${version}${process.arch === "arm64" ? "-arm" : ""}`,
  );
  return ["ubuntu-latest", "ubuntu-slim", ...versions, "linux", ...own];
}
