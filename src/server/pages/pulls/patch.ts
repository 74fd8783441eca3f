import { downloadPullPatch } from "../../../operations/pulls/patch.ts";
import { downloadResponse } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";

/** For `/pull/1.diff` and `/pull/1.patch`, which the router takes for a pull request's own page. */
export function patchResponse({ app, actor, params }: RepositoryPageContext): Promise<Response> | undefined {
  const [, number, format] = /^(\d+)\.(diff|patch)$/.exec(params.number ?? "") ?? [];
  if (!format) return undefined;
  return downloadPullPatch.forward(app, actor, { ...params, number, format }).then(downloadResponse);
}
