import type { Operation } from "../operation.ts";
import * as badge from "./badge.ts";
import * as inbox from "./inbox.ts";
import * as notificationRules from "./rules.ts";
import * as webhooks from "./webhooks.ts";

export const NOTIFY_OPERATIONS: Record<string, Record<string, Operation>> = {
  inbox,
  notificationRules,
  webhooks,
  badge,
};
