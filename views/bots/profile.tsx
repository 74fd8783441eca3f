import type { VNode } from "preact";
import { installationPath } from "../../src/common/links.ts";
import type { showBot } from "../../src/operations/bots/apps.ts";
import type { OutputOf } from "../../src/operations/operation.ts";
import { Avatar } from "../components/avatar.tsx";
import { Card } from "../components/blocks.tsx";
import { Layout } from "../components/layout.tsx";
import { PermissionList } from "./permissions.tsx";

/** `owners` are those that the visitor can install it on. */
type Props = OutputOf<typeof showBot> & { owners: string[] };

const BUILT_IN: Record<string, string> = {
  "github-actions[bot]": "What a job does with its own token is done under this name.",
  "deploy-key[bot]": "What is pushed with a deploy key is pushed under this name.",
};

export function BotPage({ bot, app, owners }: Props): VNode {
  return (
    <Layout title={bot.name}>
      <div class="actions">
        <Avatar name={bot.name} size={56} />
        <div>
          <h1>{bot.name}</h1>
          <div class="meta">
            <span>bot</span>
            {app && (
              <span>
                an app of <a href={`/${app.owner}`}>{app.owner}</a>
              </span>
            )}
          </div>
        </div>
      </div>
      <p>{app ? app.description : (BUILT_IN[bot.name] ?? "Its app is private, or has been deleted.")}</p>
      {app && (
        <>
          <div class="actions">
            {owners.map((owner) => (
              <a key={owner} class="button" href={installationPath(owner, app.name)}>
                Install on {owner}
              </a>
            ))}
          </div>
          <Card title="It asks for">
            <PermissionList permissions={app.permissions} />
          </Card>
        </>
      )}
    </Layout>
  );
}
