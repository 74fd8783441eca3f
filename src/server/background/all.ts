import type { Route } from "../http/route.ts";
import { PEOPLE } from "./accounts.ts";
import { MARKETPLACE } from "./actions.ts";
import type { BackgroundWork } from "./background-work.ts";
import { CLIENTS } from "./clients.tsx";
import { CORE } from "./core.ts";
import { DELIVERY } from "./environments.ts";
import { FLEET } from "./fleet.ts";
import { INSIGHT } from "./insight.ts";
import { NOTIFY } from "./notifications.ts";
import { REVIEWS } from "./pulls.ts";
import { HOSTING } from "./repositories.ts";
import { RUNS } from "./runs.ts";
import { SUITES } from "./test-results.ts";
import { UPKEEP } from "./upkeep.ts";

export const BACKGROUND_WORK: BackgroundWork[] = [
  CORE,
  PEOPLE,
  HOSTING,
  RUNS,
  FLEET,
  DELIVERY,
  REVIEWS,
  SUITES,
  MARKETPLACE,
  INSIGHT,
  NOTIFY,
  CLIENTS,
  UPKEEP,
];

export const ROUTES: Route[] = BACKGROUND_WORK.flatMap(({ routes }) => routes);
