// The `release` event, which runs the workflows of the tagged commit.

import { repositoryById } from "../../forge/repositories.ts";
import { TAGS } from "../../git/refs.ts";
import { githubReleaseEvent } from "../../github/releases.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { readWorkflowFiles } from "./files.ts";
import { offerEvent } from "./offer.ts";

export async function dispatchReleaseActivity(app: App, activity: Event<"release.activity">): Promise<void> {
  const { id, fact, release, sha, sender } = activity;
  const repository = repositoryById(app.db, activity.repositoryId);
  if (!repository) return;
  const origin = { repository, ref: TAGS + release.tag, sha };
  const title = release.name || release.tag;
  const offer = {
    ...origin,
    event: "release",
    cause: `release ${id}`,
    title,
    sender,
    payload: githubReleaseEvent(app.url, repository, activity),
    facts: { type: fact.kind },
  };
  await offerEvent(app, offer, await readWorkflowFiles(app, origin));
}
