import { Octokit } from "@octokit/rest";
import sodium from "libsodium-wrappers";

const QUIET = { debug() {}, info() {}, warn() {}, error() {} };

/** The real client, with the repository's `owner` and `repo` already filled in. */
export function octokitFor({ instance, caller, owner, name }, auth = caller.token) {
  const octokit = new Octokit({ baseUrl: `${instance.url}/api/v3`, auth, log: QUIET });
  octokit.hook.before("request", (options) => {
    if (options.url.includes("{owner}")) Object.assign(options, { owner, repo: name });
  });
  return octokit;
}

/** The status of a request that may be refused. */
export async function statusOf(request) {
  return (await request.catch((error) => error)).status;
}

/** The fields that set a secret, given the answer of `secrets/public-key`. */
export async function seal({ key_id, key }, value) {
  await sodium.ready;
  return { key_id, encrypted_value: sodium.crypto_box_seal(value, Buffer.from(key, "base64")).toBase64() };
}
