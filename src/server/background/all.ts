import { ACCOUNTS } from "./accounts.ts";
import { ACTIONS } from "./actions.ts";
import type { BackgroundWork } from "./background-work.ts";
import { COVERAGE } from "./coverage.ts";
import { ENVIRONMENTS } from "./environments.ts";
import { FINDINGS } from "./findings.ts";
import { FLEET } from "./fleet.ts";
import { GITHUB_EVENTS } from "./github-events.ts";
import { INSIGHT } from "./insight.ts";
import { ISSUES } from "./issues.ts";
import { NOTIFICATIONS } from "./notifications.ts";
import { OUTBOX } from "./outbox.ts";
import { PULLS } from "./pulls.ts";
import { RELEASES } from "./releases.ts";
import { REPOSITORIES } from "./repositories.ts";
import { RUNS } from "./runs.ts";
import { STORAGE } from "./storage.ts";
import { TEST_RESULTS } from "./test-results.ts";
import { UPKEEP } from "./upkeep.ts";

export const BACKGROUND_WORK: BackgroundWork[] = [
  OUTBOX,
  ACCOUNTS,
  REPOSITORIES,
  RUNS,
  FLEET,
  ENVIRONMENTS,
  PULLS,
  ISSUES,
  TEST_RESULTS,
  FINDINGS,
  RELEASES,
  COVERAGE,
  STORAGE,
  ACTIONS,
  GITHUB_EVENTS,
  INSIGHT,
  NOTIFICATIONS,
  UPKEEP,
];
