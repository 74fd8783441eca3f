// The runner protocol's messages about artifacts, and about what actions are given.
import * as v from "valibot";

/** A tool-cache entry that the instance holds. */
export const OfferedTool = v.object({
  name: v.pipe(v.string(), v.regex(/^\w[\w.-]*$/)),
  version: v.pipe(v.string(), v.regex(/^\d[\w.+-]*$/)),
  platform: v.string(),
  arch: v.pipe(v.string(), v.regex(/^\w[\w.-]*$/)),
});
export type OfferedTool = v.InferOutput<typeof OfferedTool>;

export type ToolkitReply = {
  /** For actions, and not for `run` steps. ACTIONS_RUNTIME_TOKEN is a secret. */
  variables: Record<string, string> & { ACTIONS_RUNTIME_TOKEN: string };
  tools: OfferedTool[];
  /** A secret, for actions' requests to github.com. An untrusted job is not given it. */
  github_com_token?: string;
};

export const ArtifactRequest = v.object({ name: v.string() });

export type ArtifactReply = { id: number; name: string; size: number; sha256: string; expires_at: string };
