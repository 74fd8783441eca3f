// GitHub's addresses for a list of runs, which READMEs' badges link to.

import { refuse } from "../../../common/refusal.ts";
import { quote } from "../../../common/words.ts";
import { listWorkflows } from "../../../operations/workflows/workflows.ts";
import type { RepositoryPageContext } from "../context.ts";

const QUALIFIER = /(?<!\S)(workflow|branch|event|actor|is):(?:"([^"]*)"|(\S+))/g;

const STATES = new Map([
  ["success", "succeeded"],
  ["failure", "failed"],
  ["in_progress", "running"],
  ["queued", "queued"],
  ["waiting", "waiting"],
  ["cancelled", "cancelled"],
  ["skipped", "skipped"],
]);

/** Our own list, with the filters of GitHub's `?query=branch:main is:failure`. */
export async function runListAddress({ header, params, query, call }: RepositoryPageContext): Promise<string> {
  const filter = new URLSearchParams();
  for (const [, name = "", quoted, bare = ""] of (query.query ?? "").matchAll(QUALIFIER)) {
    const state = name === "is" && STATES.get(bare);
    if (state) filter.set("state", state);
    else if (name !== "is") filter.set(name, quoted ?? bare);
  }

  const wanted = params.workflow ?? filter.get("workflow");
  if (wanted) {
    const { workflows } = await call(listWorkflows);
    const found = workflows.find(({ path, name }) => path.endsWith(`/${wanted}`) || name === wanted);
    filter.set("workflow", found?.path ?? refuse("not_found", `There is no workflow ${quote(wanted)}.`));
  }
  return `${header.path}/runs${filter.size > 0 ? `?${filter}` : ""}`;
}
