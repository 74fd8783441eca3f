import type { ComponentChildren, VNode } from "preact";
import { encodePath } from "../../src/common/links.ts";
import { shortSha } from "../../src/common/words.ts";
import { shortName } from "../../src/git/refs.ts";
import type { RunSummary } from "../../src/operations/runs/shapes.ts";
import { markup } from "../template.ts";

type OriginProps = { run: RunSummary; path: string; children?: ComponentChildren };

/** One line that says where a run came from. `path` is its repository's. */
export function RunOrigin({ run, path, children }: OriginProps): VNode {
  const [, pull] = /^refs\/pull\/(\d+)\//.exec(run.ref) ?? [];
  const pullLink = pull && markup`<a href="${path}/pull/${pull}">pull request #${pull}</a>`;
  // A pull request's branch may be in a fork, and a merge group's is gone once it has been tested.
  const isBrowsable = /^refs\/(heads|tags)\//.test(run.ref) && run.event !== "merge_group";
  const tree = `${path}/tree/${isBrowsable ? encodePath(shortName(run.ref)) : run.sha}`;
  // After the id of whoever tried it comes the name of their own branch.
  const label = run.tried ? `try: ${shortName(run.ref).replace(/^\d+\//, "")}` : (run.branch ?? shortName(run.ref));
  const cause = run.tried ? `tried as ${run.event}` : run.event;
  return markup`<div class="meta">\
<span>${run.workflow} #${run.number}</span>\
<a href="${tree}"><code class="ref">${label}</code></a>${pullLink}\
<a href="${path}/commit/${run.sha}"><code>${shortSha(run.sha)}</code></a>\
<span>${cause} by ${run.actor}</span>${children}\
</div>`;
}
