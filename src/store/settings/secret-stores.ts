import * as v from "valibot";
import { Words } from "../../common/fields.ts";
import { whyNotPattern } from "../../workflow/patterns.ts";

// Required, because whoever administers one of these can read anything that the store lets the server read.
const repositories = v.pipe(
  Words,
  v.everyItem((pattern) => whyNotPattern(pattern) === undefined, 'must be patterns such as "acme/*", or "**" for all'),
);

const DirectoryStore = v.strictObject({ repositories, directory: v.string() });
const VaultStore = v.strictObject({
  repositories,
  vault: v.pipe(v.string(), v.regex(/^https?:\/\/[^/\s]+\/?$/, "must be like https://vault.example.com:8200")),
  token_file: v.string(),
  namespace: v.optional(v.string()),
});
export type VaultStore = v.InferOutput<typeof VaultStore>;

const SecretStore = v.lazy((table) => ("vault" in Object(table) ? VaultStore : DirectoryStore));
export type SecretStore = v.InferOutput<typeof SecretStore>;

export const SECRET_STORE_SETTINGS = { secret_stores: v.optional(v.record(v.string(), SecretStore), {}) };
