import type { JobStage } from "../workflow/hooks.ts";
import type { Capability } from "../workflow/schema/plugin.ts";

/** By path from the plugin's root. `content` is base64. */
export type PluginFiles = Record<string, { content: string; isExecutable: boolean }>;

/** A plugin travels whole inside the assignment, so the signature covers its code as well as its parameters. */
export type AssignedPlugin = {
  /** As it was written. */
  reference: string;
  name: string;
  /** Absent for one that is built in. */
  sha?: string;
  hooks: JobStage[];
  /** The pool has granted these. */
  requires: Capability[];
  /** Every parameter that it declares, as text. */
  parameters: Record<string, string>;
  /** The parameters whose value is the name of a secret. */
  secrets: string[];
  files: PluginFiles;
};
