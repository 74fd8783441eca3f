import type { Operation } from "../operation.ts";
import * as artifacts from "./artifacts.ts";
import * as caches from "./caches.ts";
import * as runTrust from "./run-trust.ts";

export const MARKETPLACE_OPERATIONS: Record<string, Record<string, Operation>> = { artifacts, caches, runTrust };
