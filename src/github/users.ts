import { avatarPath } from "../common/links.ts";
import type { Rest } from "./types.ts";

/** Here and in this folder's other functions, `url` is the server's origin. */
export function githubUser(
  url: string,
  { id, name }: { id: number; name: string },
  type = "User",
): Rest<"simple-user"> {
  return {
    login: name,
    id,
    type: name.endsWith("[bot]") ? "Bot" : type,
    avatar_url: url + avatarPath(name),
    url: `${url}/api/v3/users/${encodeURIComponent(name)}`,
    html_url: `${url}/${encodeURIComponent(name)}`,
  };
}
