// What a step asks of the server or of its machine, whether a script, an action's code or a table says so.

import * as v from "valibot";
import type { Concern } from "./concerns.ts";

/** Stands for a part of a word that is not known until the workflow runs. */
export const VARIES = "{…}";

/** Stands for the running repository's `owner/name`. */
export const OWN_REPOSITORY = "{owner}/{repo}";

/** Stands for the job's token, wherever an expression gives it. */
export const JOB_TOKEN = "{job-token}";

/** Stands for `GITHUB_API_URL`. */
export const OWN_API = "{api}";

/** Stands for a secret, or an earlier step's output, which is how a person's or an app's token arrives. */
export const OTHER_TOKEN = "{secret}";

/** Whose token a request is sent with. */
export type Bearer = "job" | "other" | "unknown";

export function bearerOf(value: string | undefined): Bearer | undefined {
  if (!value) return undefined;
  if (value.includes(OTHER_TOKEN)) return "other";
  return value.includes(JOB_TOKEN) ? "job" : "unknown";
}

export type Call =
  /** `route` is a method and a path. `fields` are the parameters that are seen to be sent. */
  | { kind: "rest"; route: string; fields?: Record<string, string> }
  | { kind: "graphql"; query: string }
  /** Such as `Mutation.createIssue`. */
  | { kind: "field"; name: string }
  | { kind: "push" };

export type Need = (
  | Call
  | { kind: "program"; name: string }
  /** Another repository, which is looked for on this server. */
  | { kind: "repository"; name: string }
  /** A repository that is asked about at GitHub, which is wrong if it is the one that moves. */
  | { kind: "left behind"; name: string }
  | ({ kind: "concern" } & Concern)
) & {
  /** What has the need, in the report's words, such as `gh pr create`. */
  by?: string;
  /** Text of the script, by which its line is found. */
  text?: string;
  bearer?: Bearer;
  /** It is about a pull request, so the permission for issues will not do. */
  isOnPull?: boolean;
  /** The call is in an action's code, and the step may never reach it. For a known action, the table has those that it does. */
  foundIn?: "code" | "known code";
};

export function isCall(need: Need): need is Need & Call {
  return ["rest", "graphql", "field", "push"].includes(need.kind);
}

export function concern(found: Concern): Need {
  return { kind: "concern", ...found };
}

/** The tables write `POST ~/issues` for a route under the repository, `Mutation.name` for a field, and `push`. */
export function parseCall(text: string): Call {
  if (text === "push") return { kind: "push" };
  if (!text.includes(" ")) return { kind: "field", name: text };
  return { kind: "rest", route: text.replace("~", `/repos/${OWN_REPOSITORY}`).replaceAll("*", VARIES) };
}

/** What was found in an action's files. */
export const Reading = v.object({
  /** The text of its action.yml. */
  manifest: v.string(),
  /** For a JavaScript action whose code could be read: all that it may call, whatever its inputs. */
  code: v.optional(
    v.object({
      routes: v.array(v.string()),
      queries: v.array(v.string()),
      pushes: v.boolean(),
      /** It loads packages that were not read, or makes calls that are put together as it runs. */
      isPartlyRead: v.boolean(),
    }),
  ),
});
export type Reading = v.InferOutput<typeof Reading>;
