// The `deployment` and `deployment_status` events, which run the workflows of what was deployed.
import type { Deployment } from "../../forge/deployments.ts";
import { knownRefs } from "../../forge/refs.ts";
import { gitDirectory, type Repository, repositoryById } from "../../forge/repositories.ts";
import { BRANCHES, branchOf, resolveCommit, TAGS } from "../../git/refs.ts";
import { githubDeploymentEvent } from "../../github/deployments.ts";
import type { App } from "../../store/app.ts";
import type { Event } from "../../store/outbox.ts";
import { type Origin, readWorkflowFiles } from "./files.ts";
import { defaultOrigin, offerEvent } from "./offer.ts";

export async function dispatchDeployment(app: App, activity: Event<"deployment.activity">): Promise<void> {
  const { id, deployment, status, sender } = activity;
  const repository = repositoryById(app.db, activity.repositoryId);
  if (!repository || sender.isJob || status?.state === "inactive") return;
  const origin = await originOf(app, repository, deployment);
  if (!origin) return;
  const { event, payload } = githubDeploymentEvent(app.url, repository, activity);
  const title = `Deployment to ${deployment.environment}${status ? `: ${status.state}` : ""}`;
  const offer = { ...origin, event, cause: `${event} ${id}`, title, sender, payload, facts: {} };
  await offerEvent(app, offer, await readWorkflowFiles(app, origin));
}

/** Only a commit that a branch or tag is at speaks for it. Any other could be a fork's, so the default branch answers. */
async function originOf(app: App, repository: Repository, { ref, sha }: Deployment): Promise<Origin | undefined> {
  const refs = knownRefs(app.db, repository);
  const named = [ref, BRANCHES + ref, TAGS + ref].find((name) => refs.has(name));
  if (named && (await resolveCommit(gitDirectory(app, repository), named)) === sha)
    return { repository, ref: named, sha };
  const fallback = defaultOrigin(app, repository);
  const [branch] = [...refs].find(([name, tip]) => tip === sha && branchOf(name)) ?? [];
  return branch && fallback?.sha !== sha ? { repository, ref: branch, sha } : fallback;
}
