import { refuse } from "../../common/refusal.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { showPushMirror } from "../../operations/repositories/push-mirrors.ts";
import type { ApiClient } from "../api-client.ts";
import type { Action } from "../client/commands.ts";
import { readHidden } from "../client/input.ts";
import { harmless } from "../terminal.ts";

const ROUTE = "/api/repos/push-mirror";

export const pushMirror: Action<ApiClient> = async (server, { username, sync, stop }, name, url) => {
  const client = server.repository(name);
  if (stop && (url || sync)) refuse("invalid", "--stop takes no address, and cannot go with --sync.");
  if (stop) await client.post(`${ROUTE}/stop`, {});
  if (url)
    await client.post(ROUTE, { url, username, password: (await readHidden("A token that may push there: ")).trim() });
  if (url || sync) await client.post(`${ROUTE}/sync`, {});

  const data = await client.get<OutputOf<typeof showPushMirror>>(ROUTE);
  const { push_mirror: mirror } = data;
  if (!mirror) return { data, text: `${name} has no push mirror.` };
  if (mirror.failure) process.exitCode = 1;
  const standing =
    mirror.failure ?? (mirror.synced_at ? `It was up to date at ${mirror.synced_at}.` : "Nothing has been pushed yet.");
  return { data, text: [`${name} is pushed to ${mirror.url}`, ...standing.split("\n")].map(harmless).join("\n") };
};
