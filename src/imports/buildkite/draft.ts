// A job while its step's attributes are being translated into it.
import type { JsonObject } from "../../common/json.ts";
import type { Kind } from "./pipeline.ts";

/** From best to worst. */
export const FATES = ["translated", "changed in meaning", "no equivalent"] as const;
export type Fate = (typeof FATES)[number];

export type Remark = { fate: Fate; text: string };

/** Literal text, or an expression of ours. */
export type Piece = string | { expression: string };

/** What all the steps of a pipeline share. */
export type Shared = {
  /** The pipeline's own `env`, which Buildkite substitutes into its steps. */
  env: Map<string, Piece[]>;
  /** Those of Buildkite's variables that commands read, so that the workflow has to set them. */
  variablesRead: Set<string>;
};

export class Draft {
  /** The job's own keys, and those under `reviewos`. */
  readonly job: JsonObject = {};
  readonly extensions: JsonObject = {};
  readonly env: JsonObject = {};
  readonly commands: string[] = [];
  readonly plugins: string[] = [];
  readonly conditions: string[] = [];
  key?: string;
  label?: string;
  /** Undefined leaves the order to the waits and blocks around it. */
  dependsOn?: string[];
  /** It is skipped until somebody has translated its condition. */
  isHeld = false;
  /** What there is to say about the attribute in hand, beyond its row in the table. */
  remarks: Remark[] = [];

  constructor(
    readonly kind: Kind,
    readonly shared: Shared,
  ) {}

  changes(text: string): void {
    this.remarks.push({ fate: "changed in meaning", text });
  }

  loses(text: string): void {
    this.remarks.push({ fate: "no equivalent", text });
  }

  /** Adds to a mapping under `reviewos`, which several attributes may have a part in. */
  extend(key: string, values: JsonObject): void {
    this.extensions[key] = { ...(this.extensions[key] as JsonObject | undefined), ...values };
  }
}
