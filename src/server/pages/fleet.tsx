import type { VNode } from "preact";
import type { Server } from "../../../views/fleet/change.tsx";
import { FleetPage } from "../../../views/fleet/fleet.tsx";
import { PoolPage } from "../../../views/fleet/pool.tsx";
import { hasBinary } from "../../fleet/binaries.ts";
import { noSuchPool } from "../../fleet/pools.ts";
import { changeFleet, showFleet } from "../../operations/fleet/all.ts";
import type { Topic } from "../../store/signals.ts";
import type { PageContext } from "./context.ts";
import type { FormHandler } from "./forms.ts";
import { type Page, page } from "./page.ts";
import { SHARED_FORMS, sharedValues } from "./secrets.tsx";

type Render = (context: PageContext, token?: string) => Promise<VNode>;

function serverOf(app: PageContext["app"]): Server {
  return { url: app.url, hasBinary: hasBinary(app) };
}

const renderFleet: Render = async ({ app, call }, token) => {
  return <FleetPage {...(await call(showFleet))} server={serverOf(app)} token={token} />;
};

const renderPool: Render = async (context, token) => {
  const { pool: name = "" } = context.params;
  const { pools, runners } = await context.call(showFleet);
  const pool = pools.find((each) => each.name.toLowerCase() === name.toLowerCase()) ?? noSuchPool(name);
  const own = runners.filter((each) => each.pool === pool.name);
  const secrets = await sharedValues(context, { pool: pool.name });
  return <PoolPage pool={pool} runners={own} secrets={secrets} server={serverOf(context.app)} token={token} />;
};

/** Every form is the one operation. A new token is shown on the page that answers, and never again. */
function change(render: Render): FormHandler {
  return async (context, fields) => {
    const { token } = await context.call(changeFleet, fields);
    if (fields.operation === "delete-pool") return "/instance/fleet";
    return token ? render(context, token) : undefined;
  };
}

async function topics({ call }: PageContext): Promise<Topic[]> {
  // Refuses whoever may not see the fleet.
  await call(showFleet);
  return ["runners"];
}

export const FLEET_PAGES: Page[] = [
  page({ path: "/instance/fleet", render: renderFleet, topics, forms: { change: change(renderFleet) } }),
  page({
    path: "/instance/fleet/:pool",
    render: renderPool,
    topics,
    forms: { ...SHARED_FORMS, change: change(renderPool) },
  }),
];
