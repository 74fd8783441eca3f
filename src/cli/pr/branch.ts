// A pull request's own branch, and the stack that it is in.
import { Option } from "commander";
import type { OutputOf } from "../../operations/operation.ts";
import type { showPull } from "../../operations/pulls/pulls.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Action, Declare, Options } from "../client/commands.ts";
import { harmless } from "../terminal.ts";

type Pull = OutputOf<typeof showPull>["pull"];
type FindPull = (client: RepositoryClient, given?: string) => Promise<Pull>;
type BuildRequest = (pull: Pull, options: Options) => { fields?: object; text: string };

export function defineBranchCommands(command: Declare<RepositoryClient>, find: FindPull): void {
  const posting = (route: string, buildRequest: BuildRequest): Action => {
    return async (client, options, given) => {
      const pull = await find(client, given);
      const { fields, text } = buildRequest(pull, options);
      const data = await client.post(`/api/repos/pulls/${route}`, { number: pull.number, ...fields });
      return { data, text: harmless(text) };
    };
  };

  const update = posting("update-branch", ({ head, head_sha: sha, base }, { rebase }) => ({
    fields: { sha, method: rebase ? "rebase" : "merge" },
    text: `${head} is up to date with ${base}. In a clone, run: git pull --rebase`,
  }));
  command("update-branch [number]", "Merge the base into a pull request's branch", "update-branch 7", update).option(
    "-r, --rebase",
    "rebase the branch on the base instead",
  );

  const allow = posting("allow-updates", ({ head }, { revoke }) => ({
    fields: { allow: !revoke },
    text: `Maintainers ${revoke ? "cannot" : "can"} update ${head}.`,
  }));
  command("allow-updates <number>", "Let maintainers update your fork's branch", "allow-updates 7", allow).addOption(
    new Option("--revoke", "take that back"),
  );

  const remove = posting("delete-branch", ({ head }) => ({ text: `Deleted ${head}.` }));
  command("delete-branch <number>", "Delete a closed pull request's branch", "delete-branch 7", remove);
  const restore = posting("restore-branch", ({ head }) => ({ text: `Restored ${head}.` }));
  command("restore-branch <number>", "Bring a deleted branch back", "restore-branch 7", restore);
}

export function describeStack({ number: own, stack }: Pull): string {
  const lines = stack.map(({ number, title, depth }) => {
    return `${"  ".repeat(depth + 1)}#${number} ${title}${number === own ? " (this one)" : ""}`;
  });
  return stack[0] ? [`Stacked on ${stack[0].base}:`, ...lines].join("\n") : "";
}
