import { join } from "node:path";
import { Repository } from "../support/repository.ts";
import { reviewos } from "../support/served.ts";
import { TOKEN } from "./github-host.ts";

/** Runs `reviewos import` against a file's shared server. */
export function importer(shared) {
  function optionsFor(caller, env = {}) {
    const { root, url } = shared.instance;
    const ours = { REVIEWOS_URL: url, REVIEWOS_TOKEN: caller.token, XDG_CACHE_HOME: join(root, "cache") };
    return { cwd: root, env: { ...ours, GITHUB_TOKEN: TOKEN, ...env } };
  }

  function importAs(caller, host, flags, token = TOKEN) {
    return reviewos(["import", "github", host.source, ...flags], optionsFor(caller, { GITHUB_TOKEN: token }));
  }

  async function imported(host, { caller = shared.instance.admin, flags = [] } = {}) {
    const repository = await Repository.init(caller, caller.name, shared.instance.uniqueName("widgets"));
    const again = (...more) => importAs(caller, host, ["--repo", `${caller.name}/${repository.name}`, ...more]);
    return { repository, again, ...(await again(...flags)) };
  }

  return { optionsFor, importAs, imported };
}

/** Through the GitHub-shaped API, so that what is read back can be held against what GitHub said. */
export function reader({ caller, path }) {
  return (rest) => caller.get(`/api/v3/repos${path}${rest}`);
}
