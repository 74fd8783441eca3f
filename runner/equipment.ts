// What the machine can do.
import type { RunnerProfile } from "../src/protocol/messages.ts";
import type { Engine } from "./containers/engine.ts";
import type { Technique } from "./sandbox/blueprint.ts";
import type { SandboxIds } from "./sandbox/ids.ts";
import type { Limits } from "./sandbox/limits.ts";

export type Equipment = {
  /** What `auto` has come to, or else the setting. */
  isolation: RunnerProfile["isolation"];
  /** With `auto`, why there is no sandbox. */
  whyUnisolated?: string;
  engine?: Engine;
  sandbox?: SandboxSupport;
  abilities: string[];
  programs?: RunnerProfile["programs"];
};

export type SandboxSupport = { ids: SandboxIds; technique: Technique; limits: Limits; canOpenTun: boolean };
