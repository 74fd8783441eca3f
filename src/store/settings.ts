import { join } from "node:path";
import * as v from "valibot";
import { LOG_LEVELS } from "../common/log.ts";
import { readSettings } from "../common/settings-file.ts";
import { ACTION_SETTINGS } from "./settings/actions.ts";
import { NETWORK_SETTINGS } from "./settings/network.ts";
import { PAGE_SETTINGS } from "./settings/pages.ts";
import { PEOPLE_SETTINGS } from "./settings/people.ts";
import { RUN_SETTINGS } from "./settings/runs.ts";
import { SECRET_STORE_SETTINGS } from "./settings/secret-stores.ts";
import { STORAGE_SETTINGS } from "./settings/storage.ts";

/** The keys of `reviewos.toml`. Each is described in the manual. */
export const Settings = v.object({
  ...NETWORK_SETTINGS,
  ...PAGE_SETTINGS,
  ...PEOPLE_SETTINGS,
  ...RUN_SETTINGS,
  ...ACTION_SETTINGS,
  ...SECRET_STORE_SETTINGS,
  ...STORAGE_SETTINGS,
  log_level: v.optional(v.picklist(LOG_LEVELS), "info"),
});

export type Settings = v.InferOutput<typeof Settings>;

export function loadSettings(folder: string, flags: Record<string, unknown>): Settings {
  return readSettings(Settings, join(folder, "reviewos.toml"), flags);
}
