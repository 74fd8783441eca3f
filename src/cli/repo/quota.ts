import { refuse } from "../../common/refusal.ts";
import { byteSize, parseByteSize } from "../../common/sizes.ts";
import { quote } from "../../common/words.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { showQuota } from "../../operations/repositories/quota.ts";
import type { ApiClient } from "../api-client.ts";
import type { Action } from "../client/commands.ts";

const QUOTA = "/api/repos/quota";
const WORDS: Record<string, number | null> = { none: 0, default: null };

export const quota: Action<ApiClient> = async (server, _options, name, size) => {
  const client = server.repository(name);
  if (size !== undefined) {
    const bytes = Object.hasOwn(WORDS, size) ? WORDS[size] : parseByteSize(size);
    if (bytes === undefined)
      refuse("invalid", `${quote(size)} is not a size. Write it like 50GiB, or as none or default.`);
    await client.post(QUOTA, { bytes });
  }
  const data = await client.get<OutputOf<typeof showQuota>>(QUOTA);
  const { git, lfs, releases } = data.used;
  const limit = data.quota === 0 ? "and has no quota" : `of ${byteSize(data.quota)}`;
  const parts = `git ${byteSize(git)}, LFS ${byteSize(lfs)}, releases ${byteSize(releases)}`;
  return { data, text: `${name} takes ${byteSize(git + lfs + releases)} ${limit}: ${parts}.` };
};
