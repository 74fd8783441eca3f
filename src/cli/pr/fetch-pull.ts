import { refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { PullSummary } from "../../operations/issues/shapes.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { showPull } from "../../operations/pulls/pulls.ts";
import type { RepositoryClient } from "../api-client.ts";
import { currentBranch } from "../client/git.ts";

export type Pull = OutputOf<typeof showPull>["pull"];

export const PULLS = "/api/repos/pulls";

/** With no number, the current branch's. */
export async function fetchPull(client: RepositoryClient, given?: string): Promise<Pull> {
  return (await client.get<{ pull: Pull }>(`${PULLS}/show`, { number: given ?? (await numberOfBranch(client)) })).pull;
}

async function numberOfBranch(client: RepositoryClient): Promise<number> {
  const head = await currentBranch();
  const [pull] = await client.list<PullSummary>(PULLS, "pulls", { head }, 1);
  return pull?.number ?? refuse("not_found", `${quote(head)} has no open pull request. Give a number, or create one.`);
}
