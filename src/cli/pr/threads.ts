// Threads and pending comments, as text.
import { findSuggestionBlock } from "../../common/suggestion-block.ts";
import { shortSha } from "../../common/words.ts";
import type { CommentSummary } from "../../operations/issues/shapes.ts";
import type { AnchorSummary, PendingSummary, ThreadSummary } from "../../operations/pulls/thread-shapes.ts";
import { harmless, paint } from "../terminal.ts";

export function describeThreads(threads: ThreadSummary[], pending: PendingSummary[]): string {
  const unsent = ({ body }: PendingSummary): string => remark(paint("yellow", "you (pending)"), body);
  const sent = threads.map((thread) => [
    heading(`Thread ${thread.id}`, thread, thread.resolved_by ? `resolved by ${thread.resolved_by}` : ""),
    ...thread.comments.map((comment) => remark(bylineOf(comment), comment.body)),
    ...pending.filter((reply) => reply.thread === thread.id).map(unsent),
  ]);
  const starting = pending.filter(({ thread }) => !thread).map((each) => [heading("Pending", each, ""), unsent(each)]);
  return [...sent, ...starting].map((lines) => lines.join("\n")).join("\n\n");
}

function heading(name: string, anchor: AnchorSummary, state: string): string {
  const { path, subject, side, line, lines, excerpt } = anchor;
  const last = line ?? anchor.original_line;
  const range = lines > 1 ? `${last - lines + 1}-${last}` : last;
  const place = subject === "file" ? path : `${path}:${range}`;
  const notes = [side === "LEFT" && "old version", line === null && "outdated", state].filter(Boolean);
  const title = paint("bold", harmless(`${name}  ${place}${notes.length > 0 ? `  (${notes.join(", ")})` : ""}`));
  const code = subject === "file" ? [] : excerpt.split(/\r?\n/).slice(-lines);
  return [title, ...code.map((text) => paint("gray", harmless(`  | ${text}`)))].join("\n");
}

function bylineOf({ id, author, body, applied_sha }: CommentSummary): string {
  if (applied_sha) return `${author} (applied in ${shortSha(applied_sha)})`;
  return findSuggestionBlock(body) ? `${author} (suggestion ${id})` : author;
}

function remark(byline: string, body: string): string {
  return `  ${byline}:\n${harmless(body.trim().replace(/^/gm, "    "))}`;
}
