import { downloadPatch } from "../../../operations/repositories/patches.ts";
import { downloadResponse } from "../../http/responses.ts";
import type { RepositoryPageContext } from "../context.ts";

/** For the address of a commit or a comparison with `.diff` or `.patch` after it. */
export function asPatch(
  { app, actor, params }: RepositoryPageContext,
  written: string,
  base?: string,
): Promise<Response> | undefined {
  const [, head, format] = /^(.+)\.(diff|patch)$/s.exec(written) ?? [];
  return format
    ? downloadPatch.forward(app, actor, { ...params, base, head, format }).then(downloadResponse)
    : undefined;
}
