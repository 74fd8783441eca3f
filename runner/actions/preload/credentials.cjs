// What a request to one of GitHub's hosts may carry. No I/O.
const settings = require("./settings.json");

const GITHUB = /(^|\.)(github\.com|githubusercontent\.com|githubcopilot\.com|ghcr\.io|ghe\.com)$/;
const API = "api.github.com";
/** Where a github.com token is of use. Other hosts serve signed addresses, and refuse a second credential. */
const TAKES_TOKEN = [API, "github.com", "raw.githubusercontent.com", "codeload.github.com"];
const OUR_CREDENTIAL = new RegExp(settings.credentialPattern);
const OUR_PARAMETER = new RegExp(`(?<=[?&])[^?&]*${settings.credentialPattern}[^&]*&?`, "g");

/** Whether the text holds a credential of this instance, as it is or as Basic authentication encodes it. */
function isOurs(value) {
  const text = String(value);
  const [, encoded = ""] = /^\s*basic\s+(\S+)/i.exec(text) ?? [];
  return OUR_CREDENTIAL.test(text) || OUR_CREDENTIAL.test(Buffer.from(encoded, "base64").toString());
}

function hostnameOf(authority) {
  return String(authority)
    .toLowerCase()
    .replace(/\.?(:\d+)?$/, "");
}

/**
 * Takes `{ protocol, host, method, path, headers }`, with the headers as pairs. Returns the path and headers to send
 * instead, or nothing if the request is not for GitHub.
 */
function amend({ protocol, host, method, path, headers }) {
  // A request through a proxy that does not tunnel has its destination in the path.
  const [, proxied] = /^https?:\/\/(?:[^/]*@)?([^/?]+)/i.exec(path) ?? [];
  const named = headers.find(([name]) => /^(host|:authority)$/i.test(name))?.[1];
  if (![host, proxied, named].some((each) => GITHUB.test(hostnameOf(each)))) return undefined;

  const kept = headers.filter(([, value]) => !isOurs(value));
  const amended = { path: path.replace(OUR_PARAMETER, ""), headers: kept };
  const hadOurs = kept.length < headers.length || amended.path !== path;
  const hasOwn = kept.some(([name]) => name.toLowerCase() === "authorization");
  const hostname = hostnameOf(host);
  const isWanted = hadOurs ? TAKES_TOKEN.includes(hostname) : hostname === API;
  // An action that takes GitHub for its own server must not write there in the operator's name.
  const isReading = /^(GET|HEAD)$/i.test(method) || (hadOurs && path === "/graphql");
  if (settings.githubToken && protocol === "https:" && isWanted && isReading && !hasOwn) {
    const basic = Buffer.from(`x-access-token:${settings.githubToken}`).toString("base64");
    // Git's own endpoints take no other scheme.
    kept.push(["authorization", hostname === "github.com" ? `Basic ${basic}` : `Bearer ${settings.githubToken}`]);
  }
  return amended;
}

module.exports = { amend, isOurs };
