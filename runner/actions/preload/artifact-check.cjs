// The artifact client, from v2, refuses to work unless the host name in GITHUB_SERVER_URL is one of GitHub's. It is
// told github.com at that one place in its code. Its requests go by other variables, and still come here.
const { readFileSync } = require("node:fs");
const { fileURLToPath } = require("node:url");
const { serverUrl } = require("./settings.json");

// Bundlers rename the check, and the cache client has one of the same text. In every version, the artifact client's
// follows this message.
const CHECK =
  /Unable to get the ACTIONS_RESULTS_URL env variable[\s\S]{0,400}?GITHUB_SERVER_URL[\s\S]{0,200}?\.hostname/g;
/** A runtime gives the place of a property's name, or of the expression that it ends. */
const LONGEST_EXPRESSION = 100;

const verdicts = new Map();

const hostname = Object.getOwnPropertyDescriptor(URL.prototype, "hostname");
Object.defineProperty(URL.prototype, "hostname", { ...hostname, get: readHostname });

function readHostname() {
  return this.href === serverUrl && isArtifactCheck(callerOf(readHostname)) ? "github.com" : hostname.get.call(this);
}

function callerOf(callee) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = {};
  try {
    Object.assign(Error, { prepareStackTrace: (_error, sites) => sites, stackTraceLimit: 1 });
    Error.captureStackTrace(holder, callee);
    return holder.stack[0];
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

function isArtifactCheck(site) {
  const file = site?.getFileName() ?? "";
  if (!/^(\/|file:)/.test(file)) return false;
  const place = [file, site.getLineNumber(), site.getColumnNumber()];
  const key = place.join(":");
  if (!verdicts.has(key)) verdicts.set(key, hasCheckAt(...place));
  return verdicts.get(key);
}

function hasCheckAt(file, line, column) {
  const source = sourceOf(file);
  const before = source.split(/(?<=\r\n|\r(?!\n)|[\n\u2028\u2029])/, line - 1);
  const offset = before.reduce((sum, text) => sum + text.length, column - 1);
  return [...source.matchAll(CHECK)].some(({ index, 0: text }) => {
    const end = index + text.length;
    return offset <= end && offset > end - LONGEST_EXPRESSION;
  });
}

function sourceOf(file) {
  try {
    return readFileSync(file.startsWith("file:") ? fileURLToPath(file) : file, "utf8");
  } catch {
    // Evaluated code may name any file.
    return "";
  }
}
