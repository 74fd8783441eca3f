import * as account from "./account.ts";
import { DELIVERY_OPERATIONS } from "./delivery/all.ts";
import * as fleet from "./fleet/all.ts";
import { HOSTING_OPERATIONS } from "./hosting/all.ts";
import * as imports from "./imports/all.ts";
import * as insight from "./insight.ts";
import * as logs from "./logs.ts";
import { MARKETPLACE_OPERATIONS } from "./marketplace/all.ts";
import { NOTIFY_OPERATIONS } from "./notify/all.ts";
import type { Operation } from "./operation.ts";
import * as repositories from "./repositories.ts";
import { REVIEWS_OPERATIONS } from "./reviews/all.ts";
import * as runControl from "./run-control.ts";
import * as runs from "./runs.ts";
import { SUITES_OPERATIONS } from "./suites/all.ts";
import * as templates from "./templates.ts";
import * as workflows from "./workflows.ts";

/** Each module exports operations and nothing else. Its key is their heading in the API's description. */
export const OPERATIONS: Record<string, Record<string, Operation>> = {
  account,
  fleet,
  imports,
  logs,
  insight,
  repositories,
  runControl,
  runs,
  templates,
  workflows,
  ...DELIVERY_OPERATIONS,
  ...MARKETPLACE_OPERATIONS,
  ...REVIEWS_OPERATIONS,
  ...SUITES_OPERATIONS,
  ...NOTIFY_OPERATIONS,
  ...HOSTING_OPERATIONS,
};
