// GitHub's own descriptions of its JSON, as types. Ours are subsets: a field may be missing, but one that is sent has
// GitHub's name and type. A spread escapes the check for unknown names, so give what is spread one of these types too.
import type { components as RestApi } from "@octokit/openapi-types";
import type { components as Webhooks } from "@octokit/openapi-webhooks-types";
import type { Json, JsonObject } from "../common/json.ts";

/** A schema of the REST API, such as `Rest<"workflow-run">`. */
export type Rest<Name extends keyof RestApi["schemas"]> = Subset<RestApi["schemas"][Name]>;

/** A schema of the webhooks, such as `Webhook<"webhook-push">`. */
export type Webhook<Name extends keyof Webhooks["schemas"]> = Subset<Webhooks["schemas"][Name]>;

type Subset<Value> = unknown extends Value
  ? Json
  : Value extends (infer Item)[]
    ? Subset<Item>[]
    : Value extends Record<string, never>
      ? JsonObject
      : Value extends object
        ? { [Name in keyof Value]?: Subset<Value[Name]> }
        : Exclude<Value, bigint>;
