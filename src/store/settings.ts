import { join } from "node:path";
import * as v from "valibot";
import { Numeric, Pairs, Positive, YesOrNo } from "../common/fields.ts";
import { readSettings } from "../common/settings-file.ts";
import { FLEET_SETTINGS } from "./settings/fleet.ts";
import { HOSTING_SETTINGS } from "./settings/hosting.ts";
import { MARKETPLACE_SETTINGS } from "./settings/marketplace.ts";
import { SECRETS_SETTINGS } from "./settings/secrets.ts";
import { SUITES_SETTINGS } from "./settings/suites.ts";
import { UPKEEP_SETTINGS } from "./settings/upkeep.ts";

const Origin = v.pipe(
  v.string(),
  v.regex(
    /^https?:\/\/[^/\s?#@]+\/?$/i,
    "must be like https://ci.example.com, with no path: actions/checkout drops one",
  ),
  v.url(),
  v.transform((url) => new URL(url).origin),
);

const Listen = v.pipe(
  v.string(),
  v.regex(/^\S+:\d{1,5}$/, "must be HOST:PORT, such as 127.0.0.1:3000"),
  v.check((listen) => URL.canParse(`http://${listen}`), "must be HOST:PORT, such as 127.0.0.1:3000"),
);

/** The keys of `reviewos.toml`. Each is described in the manual. */
export const Settings = v.object({
  listen: v.optional(Listen, "127.0.0.1:3000"),
  url: v.optional(Origin),
  tls_certificate: v.optional(v.string()),
  tls_key: v.optional(v.string()),
  runner: v.optional(YesOrNo, false),
  isolation: v.optional(v.picklist(["host", "sandbox", "container"])),
  actions_host: v.optional(v.pipe(v.string(), v.regex(/^\w[\w.-]*(:\d+)?$/, "must be a host name, like github.com"))),
  actions_origin: v.optional(Pairs, {}),
  lease_seconds: v.optional(Positive, 60),
  unclaimed_job_hours: v.optional(v.pipe(Numeric, v.gtValue(0)), 24),
  workflow_call_scope: v.optional(v.picklist(["owner", "instance"]), "owner"),
  log_bytes_per_job: v.optional(Positive, 256 * 1024 * 1024),
  log_bytes_per_second: v.optional(v.pipe(Positive, v.minValue(8192))),
  ...SECRETS_SETTINGS,
  ...FLEET_SETTINGS,
  ...HOSTING_SETTINGS,
  ...MARKETPLACE_SETTINGS,
  ...SUITES_SETTINGS,
  ...UPKEEP_SETTINGS,
});

export type Settings = v.InferOutput<typeof Settings>;

export function loadSettings(folder: string, flags: Record<string, unknown>): Settings {
  return readSettings(Settings, join(folder, "reviewos.toml"), flags);
}
