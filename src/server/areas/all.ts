import type { Route } from "../http/route.ts";
import type { Area } from "./area.ts";
import { CLIENTS } from "./clients.tsx";
import { CORE } from "./core.ts";
import { DELIVERY } from "./delivery.ts";
import { FLEET } from "./fleet.ts";
import { HOSTING } from "./hosting.ts";
import { INSIGHT } from "./insight.ts";
import { MARKETPLACE } from "./marketplace.ts";
import { NOTIFY } from "./notify.ts";
import { PEOPLE } from "./people.ts";
import { REVIEWS } from "./reviews.ts";
import { RUNS } from "./runs.ts";
import { SUITES } from "./suites.ts";
import { UPKEEP } from "./upkeep.ts";

export const AREAS: Area[] = [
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

export const ROUTES: Route[] = AREAS.flatMap(({ routes }) => routes);
