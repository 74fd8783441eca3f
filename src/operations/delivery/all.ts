import type { Operation } from "../operation.ts";
import * as audit from "./audit.ts";
import * as environments from "./environments.ts";
import * as secrets from "./secrets.ts";
import * as sharedSecrets from "./shared-secrets.ts";

export const DELIVERY_OPERATIONS: Record<string, Record<string, Operation>> = {
  audit,
  environments,
  secrets: { ...secrets, ...sharedSecrets },
};
