import type { ComponentChildren, VNode } from "preact";
import { shortName } from "../../src/git/refs.ts";
import type { RunSummary } from "../../src/operations/runs/shapes.ts";
import { markup } from "../template.ts";

/** One line that says where a run came from. */
export function RunOrigin({ run, children }: { run: RunSummary; children?: ComponentChildren }): VNode {
  const [, pull] = /^refs\/pull\/(\d+)\//.exec(run.ref) ?? [];
  const link = pull && <a href={new URL(`../pull/${pull}`, run.url).pathname}>pull request #{pull}</a>;
  return markup`<div class="meta">\
<span>${run.workflow} #${run.number}</span>\
<code class="ref">${run.branch ?? shortName(run.ref)}</code>${link}\
<code>${run.sha.slice(0, 7)}</code>\
<span>${run.event} by ${run.actor}</span>${children}\
</div>`;
}
