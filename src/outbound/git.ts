import { isIP } from "node:net";
import { checkDestination, hostOf } from "./addresses.ts";

export type GitRemote = { url: string; config: Record<string, string>; env: Record<string, string> };

/** How to have git reach an address that a user typed: checked, pinned, over HTTP only, and with no redirects. */
export async function checkGitRemote(text: string, allowed: string[], authorization?: string): Promise<GitRemote> {
  const destination = await checkDestination(text, allowed);
  const { url, hostname } = destination;
  const port = url.port || (url.protocol === "https:" ? 443 : 80);
  const config: Record<string, string> = {
    "http.followRedirects": "false",
    "http.proxy": "",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
  };
  if (!isIP(hostname)) config["http.curloptResolve"] = `${hostname}:${port}:${hostOf(destination)}`;
  if (authorization) config["http.extraHeader"] = `Authorization: ${authorization}`;
  // Rebuilt from its parts, so that git cannot read a different host out of it than we did.
  return { url: url.origin + url.pathname, config, env: { GIT_ALLOW_PROTOCOL: "http:https" } };
}
