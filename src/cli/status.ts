import type { Command } from "commander";
import type { showAttention } from "../operations/notifications/attention.ts";
import type { OutputOf } from "../operations/operation.ts";
import type { ApiClient } from "./api-client.ts";
import { type Action, serverCommands } from "./client/commands.ts";
import { harmless, paint, table } from "./terminal.ts";

type Attention = OutputOf<typeof showAttention>;

export function define(program: Command): void {
  serverCommands(program)("status", "Show what needs you: reviews, gates and your own pull requests", "status", status);
}

const status: Action<ApiClient> = async (client) => {
  const data = await client.get<Attention>("/api/user/attention");
  const sections = {
    "Reviews asked of you": data.reviews.map((pull) => [`${pull.repository}#${pull.number}`, pull.title, pull.author]),
    "Waiting for your approval": data.gates.map(({ title, url }) => [title, url]),
    "Your pull requests": data.pulls.map((pull) => [`${pull.repository}#${pull.number}`, pull.title, standingOf(pull)]),
  };
  const printed = Object.entries(sections).flatMap(([heading, rows]) => {
    return rows.length > 0 ? `${paint("bold", heading)}\n${table(rows.map((row) => row.map(harmless)))}` : [];
  });
  return { data, text: printed.join("\n\n") || "Nothing needs you." };
};

function standingOf({ checks, review, obstacles }: Attention["pulls"][number]): string {
  return [checks && `checks ${checks}`, review?.replace("_", " "), obstacles[0]].filter(Boolean).join(", ");
}
