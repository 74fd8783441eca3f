import type { NamedSecret } from "../operations/secrets/queries.ts";
import type { Variable } from "../secrets/variables.ts";
import { githubTime } from "./time.ts";
import type { Rest } from "./types.ts";

export function githubSecret({ name, createdAt, updatedAt }: NamedSecret): Rest<"actions-secret"> {
  return { name, created_at: githubTime(createdAt), updated_at: githubTime(updatedAt) };
}

export function githubVariable(variable: Variable): Rest<"actions-variable"> {
  return { ...githubSecret(variable), value: variable.value };
}
