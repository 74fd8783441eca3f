import { Refusal, refuse } from "../../common/refusal.ts";
import { quote } from "../../common/words.ts";
import type { ReleaseSummary } from "../../operations/releases/shapes.ts";
import type { RepositoryClient } from "../api-client.ts";

export const RELEASES = "/api/repos/releases";

/** With no tag, the latest. The server finds only a published release by its tag, because drafts may share one. */
export async function fetchRelease(client: RepositoryClient, tag?: string): Promise<ReleaseSummary> {
  // As from a variable that is not set. It must not come to mean the latest.
  if (tag === "") refuse("invalid", "The tag is empty.");
  try {
    return (await client.get<{ release: ReleaseSummary }>(`${RELEASES}/show`, { tag })).release;
  } catch (error) {
    if (!tag || !(error instanceof Refusal) || error.code !== "not_found") throw error;
    const [draft, another] = (await client.list<ReleaseSummary>(RELEASES, "releases")).filter(
      (each) => each.tag === tag,
    );
    if (another)
      refuse("conflict", `Several drafts have the tag ${quote(tag)}. Delete or change the others on their pages.`);
    if (!draft) throw error;
    return draft;
  }
}
