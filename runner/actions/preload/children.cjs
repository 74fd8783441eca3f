// The programs that an action starts. A node among them loads this folder too. Others make requests that cannot be
// seen from here, so they are not handed a token of ours in a place that means github.com.
const childProcess = require("node:child_process");
const { join } = require("node:path");
const { promisify } = require("node:util");
const { isOurs } = require("./credentials.cjs");
const settings = require("./settings.json");

const ENTRY = join(__dirname, "index.cjs");
// An old node knows no quotes here.
const OPTION = `--require ${/[\s"\\]/.test(ENTRY) ? JSON.stringify(ENTRY) : ENTRY}`;

// Out of the action's sight, because some pass their variables on to a container, which does not have the file.
const ownOptions = process.env.NODE_OPTIONS?.replace(OPTION, "").trim();
if (ownOptions) process.env.NODE_OPTIONS = ownOptions;
else delete process.env.NODE_OPTIONS;
delete process.env.REVIEWOS_PRELOAD;

function environmentFor(given) {
  const env = { ...given, REVIEWOS_PRELOAD: ENTRY };
  env.NODE_OPTIONS = [OPTION, given.NODE_OPTIONS].filter(Boolean).join(" ");
  for (const name of settings.githubVariables) {
    if (isOurs(env[name])) env[name] = settings.githubToken ?? "";
  }
  const ghToken = env.GH_TOKEN || env.GITHUB_TOKEN;
  const ownHosts = [settings.gh.GH_HOST, new URL(settings.serverUrl).host];
  const isGhOurs = isOurs(ghToken) && (!env.GH_HOST || ownHosts.includes(env.GH_HOST));
  if (!isGhOurs) return env;
  // The step's own token for gh gives way to one that the action has chosen since.
  const isChosen = given.GH_ENTERPRISE_TOKEN && !isOurs(given.GH_ENTERPRISE_TOKEN);
  // The host and the relay's configuration only work together.
  return { ...env, ...settings.gh, ...(isChosen ? {} : { GH_ENTERPRISE_TOKEN: ghToken.trim() }) };
}

/** Docker's actions add `ghtoken` to a cache of `type=gha`. BuildKit takes it to api.github.com, and can do without. */
function withoutCacheToken(word) {
  return typeof word === "string" ? word.replace(/,ghtoken=\w+/, (field) => (isOurs(field) ? "" : field)) : word;
}

/** Each of these functions takes a command, and then perhaps arguments, options and a callback, in that order. */
function guard(start) {
  return function (command, ...rest) {
    const words = rest.filter(Array.isArray).map((list) => list.map(withoutCacheToken));
    const options = rest.find((each) => each && typeof each === "object" && !Array.isArray(each));
    const callbacks = rest.filter((each) => typeof each === "function");
    const env = environmentFor(options?.env ?? process.env);
    return start.call(this, command, ...words, { ...options, env }, ...callbacks);
  };
}

for (const name of ["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"]) {
  const start = childProcess[name];
  childProcess[name] = guard(start);
  if (start[promisify.custom]) childProcess[name][promisify.custom] = guard(start[promisify.custom]);
}

// Node's worker threads load what their parent did, and Bun's do not.
if (process.versions.bun) {
  const threads = require("node:worker_threads");
  threads.Worker = class Worker extends threads.Worker {
    constructor(file, options) {
      super(file, { ...options, preload: [ENTRY, options?.preload ?? []].flat() });
    }
  };
}

require("node:module").syncBuiltinESMExports();
