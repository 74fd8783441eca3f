// A pull request's diff, whole or between two of its versions.
import { refuse } from "../../common/refusal.ts";
import { shortSha } from "../../common/words.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { showPullDiff } from "../../operations/pulls/diff.ts";
import type { listPullVersions } from "../../operations/pulls/versions.ts";
import type { RepositoryClient } from "../api-client.ts";
import type { Options } from "../client/commands.ts";
import type { Printed } from "../output.ts";
import { harmless, paint, table } from "../terminal.ts";

type Versions = OutputOf<typeof listPullVersions>;
type Diff = OutputOf<typeof showPullDiff>;

const COLOURS = { "+": "green", "-": "red", "@": "cyan" } as const;

export async function printVersions(client: RepositoryClient, number: number): Promise<Printed> {
  const data = await client.get<Versions>("/api/repos/pulls/versions", { number });
  const rows = data.versions.map((version) => {
    const note = version.number === data.reviewed ? "you reviewed this" : "";
    return [String(version.number), shortSha(version.sha), version.created_at, note];
  });
  return { data, text: table(rows) };
}

export async function printDiff(client: RepositoryClient, number: number, options: Options): Promise<Printed> {
  const range = {
    number,
    from: options.sinceReview ? await lastReviewed(client, number) : options.from,
    to: options.to,
    commit: options.commit,
    ignore_whitespace: options.ignoreWhitespace,
  };
  const read = (page: number): Promise<Diff> => client.get("/api/repos/pulls/diff", { ...range, page });
  const data = await read(1);
  for (let page = 2; page <= data.pages; page++) {
    const next = await read(page);
    if (next.head_sha !== data.head_sha) refuse("conflict", `#${number} has just been pushed to. Try again.`);
    data.files.push(...next.files);
  }
  if (options.unviewed) data.files = data.files.filter(({ path }) => !data.viewed.includes(path));
  return { data, text: data.files.map(describeFile).join("\n") || "Nothing changed." };
}

async function lastReviewed(client: RepositoryClient, number: number): Promise<number> {
  const { reviewed } = await client.get<Versions>("/api/repos/pulls/versions", { number });
  return (
    reviewed ?? refuse("not_found", `You have not reviewed #${number}. Leave out --since-review to see all of it.`)
  );
}

function describeFile({ path, old_path, status, mode, old_mode, patch, omitted }: Diff["files"][number]): string {
  const names = [
    ...(mode && old_mode && mode !== old_mode ? [`old mode ${old_mode}`, `new mode ${mode}`] : []),
    `--- ${status === "added" ? "/dev/null" : `a/${old_path}`}`,
    `+++ ${status === "removed" ? "/dev/null" : `b/${path}`}`,
  ];
  const lines = (omitted ? `(not shown: ${omitted})` : patch).split("\n").map((line) => {
    const colour = COLOURS[line.charAt(0) as keyof typeof COLOURS];
    return colour ? paint(colour, harmless(line)) : harmless(line);
  });
  return [...names.map((name) => paint("bold", harmless(name))), ...lines].join("\n");
}
