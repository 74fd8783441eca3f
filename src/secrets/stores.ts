// Secrets that are kept elsewhere. A reference names a store that the operator configured, and never an address.
import { realpath } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { isObject } from "../common/json.ts";
import { messageOf, refuse } from "../common/refusal.ts";
import { SECOND } from "../common/time.ts";
import { quote, suggest } from "../common/words.ts";
import type { App } from "../store/app.ts";
import type { SecretStore, VaultStore } from "../store/settings/secret-stores.ts";
import type { Settings } from "../store/settings.ts";
import { matcher } from "../workflow/patterns.ts";
import { LARGEST_VALUE_BYTES } from "./names.ts";

type Reference = { store: SecretStore; path: string; field?: string };

const VAULT_TIMEOUT = 10 * SECOND;

export function isReference(value: string): boolean {
  return value.startsWith("store://");
}

export function parseReference({ secret_stores: stores }: Settings, text: string): Reference {
  const [, name, path, field] = /^store:\/\/([\w-]+)\/([\w@./-]+)(?:#(\S+))?$/.exec(text.trim()) ?? [];
  if (!name || !path || path.split("/").some((segment) => /^\.*$/.test(segment))) {
    refuse("invalid", 'Write a reference as store://STORE/PATH, or store://STORE/PATH#FIELD, with no ".." in it.');
  }
  const names = Object.keys(stores);
  const store = names.includes(name) ? stores[name] : undefined;
  const fix = names.length > 0 ? suggest(name, names) : "An operator adds one under secret_stores in reviewos.toml.";
  if (!store) refuse("invalid", `There is no secret store named ${quote(name)}. ${fix}`);
  if ("vault" in store && !(field && path.includes("/data/"))) {
    refuse("invalid", `Write a reference to Vault as store://${name}/MOUNT/data/PATH#FIELD.`);
  }
  if ("directory" in store && field) refuse("invalid", "A file has no fields. Remove the part from # on.");
  return { store, path, field };
}

/** The value behind a reference, for a job of the repository. Throws with the reason, which never holds the value. */
export async function readReference(app: App, repository: string, text: string): Promise<string> {
  const { store, path, field = "" } = parseReference(app.settings, text);
  if (!matcher(store.repositories.map((pattern) => pattern.toLowerCase()))(repository.toLowerCase())) {
    throw new Error(`The store's "repositories" do not include ${repository}.`);
  }
  const value = await ("vault" in store
    ? readVault(app, store, path, field)
    : readMounted(resolve(app.folder, store.directory), path));
  if (Buffer.byteLength(value) > LARGEST_VALUE_BYTES) throw new Error("It is over the limit of 48 KiB.");
  return value;
}

/** Kubernetes mounts a secret as links within its folder, so links are followed, but not out of it. */
async function readMounted(directory: string, path: string): Promise<string> {
  const [root, file] = await Promise.all([realpath(directory), realpath(join(directory, path))]).catch(() => {
    throw new Error(`The store has no file ${path}.`);
  });
  if (!file.startsWith(root + sep)) throw new Error(`${path} is a link that leaves the store.`);
  const text = await Bun.file(file)
    .slice(0, 2 * LARGEST_VALUE_BYTES)
    .text();
  return text.replace(/\r?\n$/, "");
}

/** The token is read each time, so that one which an agent has renewed is used without a restart. */
async function readVault(app: App, store: VaultStore, path: string, field: string): Promise<string> {
  const token = (await Bun.file(resolve(app.folder, store.token_file)).text()).trim();
  if (!/^[!-~]+$/.test(token)) throw new Error("The store's token_file does not hold a token.");
  const response = await fetch(new URL(`/v1/${path}`, store.vault), {
    headers: { "x-vault-token": token, "x-vault-namespace": store.namespace ?? "" },
    redirect: "manual",
    signal: AbortSignal.timeout(VAULT_TIMEOUT),
  }).catch((error) => {
    throw new Error(`Vault did not answer: ${messageOf(error)}`);
  });
  if (!response.ok) throw new Error(`Vault answered ${response.status} for ${path}.`);

  const fields: unknown = (await response.json()).data?.data;
  const value = isObject(fields) && Object.hasOwn(fields, field) ? fields[field] : undefined;
  if (value === undefined) throw new Error(`${path} has no field ${quote(field)}.`);
  return typeof value === "string" ? value : JSON.stringify(value);
}
