// Reading a repository's files on the server, with no clone.
import type { Command } from "commander";
import { count, firstLine, shortSha } from "../../common/words.ts";
import type { OutputOf } from "../../operations/operation.ts";
import type { listLastCommits, showBlame } from "../../operations/repositories/authorship.ts";
import type { findFiles, searchCode } from "../../operations/repositories/code-search.ts";
import type { listCommits } from "../../operations/repositories/history.ts";
import type { RepositoryClient } from "../api-client.ts";
import { type Action, type Declare, repositoryCommands } from "../client/commands.ts";
import { limitOption } from "../options.ts";
import { harmless, paint, table } from "../terminal.ts";

type Found = OutputOf<typeof searchCode>;
type HistoryEntry = OutputOf<typeof listCommits>["commits"][number];

const LARGEST_PAGE = 100;
const TOO_MANY_FILES = "The commit has too many files, so the last of them were left out.";

export function defineBrowsing(repo: Command): void {
  const command: Declare<RepositoryClient> = (...declaration) => {
    return repositoryCommands(repo)(...declaration).option(
      "--ref <ref>",
      "a branch, tag or commit (default: the default branch)",
    );
  };
  command("ls [folder]", "List a folder, with each entry's last commit", "ls src", list);
  command("find <letters>", "Find files by letters of their paths", "find cartts", find).addOption(limitOption());
  command("search <query...>", "Search inside the files", `search '"is empty" path:src/'`, search).addOption(
    limitOption(),
  );
  command("log [path]", "List commits. A file is followed through renames", "log src/cart.ts", log).addOption(
    limitOption(),
  );
  command("blame <path>", "Show the commit that last changed each line", "blame src/cart.ts", blame).option(
    "--no-ignore-revs",
    "show the commits in .git-blame-ignore-revs too",
  );
}

function commitCells(sha: string, date = "", author = ""): string[] {
  return [paint("yellow", shortSha(sha)), paint("gray", date.slice(0, 10)), harmless(author)];
}

const list: Action = async (client, { ref }, folder = "") => {
  const path = folder.replace(/\/$/, "");
  const data = await client.get<OutputOf<typeof listLastCommits>>("/api/repos/last-commits", { ref, path });
  if (data.truncated) console.error("Some entries last changed too far back to look up, and are left out.");
  const rows = data.entries.map(({ path, commit: { sha, date, author, subject } }) => {
    return [harmless(path), ...commitCells(sha, date, author), harmless(subject)];
  });
  return { data, text: table(rows) || "This commit has no files." };
};

const find: Action = async (client, { ref, limit }, q) => {
  const data = await client.get<OutputOf<typeof findFiles>>("/api/repos/files", { q, ref, limit });
  if (data.truncated) console.error(TOO_MANY_FILES);
  return { data, text: harmless(data.paths.join("\n")) || "No file matches." };
};

const search: Action = async (client, { ref, limit }, ...words) => {
  const pages: Found[] = [];
  const files: Found["files"] = [];
  for (let cursor: string | null = ""; cursor !== null && files.length < Number(limit); ) {
    // Later pages name the commit, in case the branch moves meanwhile.
    const place = { ref: pages[0]?.commit ?? ref, cursor, limit: Math.min(Number(limit) - files.length, LARGEST_PAGE) };
    const page: Found = await client.get("/api/repos/search", { q: words.join(" "), ...place });
    pages.push(page);
    files.push(...page.files);
    cursor = page.next;
  }

  const large = pages.reduce((sum, page) => sum + page.large_files, 0);
  if (large > 0) console.error(`Not searched: ${count(large, "file")} over 1 MiB.`);
  if (pages[0]?.truncated) console.error(TOO_MANY_FILES);
  if (pages.at(-1)?.next) console.error("There may be more files. Raise --limit to see them.");
  const printed = files.flatMap(({ path, lines, more }) => {
    const name = paint("magenta", harmless(path));
    const shown = lines.map(({ number, text }) => `${name}:${number}:${harmless(text)}`);
    return more ? [...shown, `${name}: more lines match`] : shown;
  });
  return { data: { commit: pages[0]?.commit, files }, text: printed.join("\n") || "Nothing matches." };
};

const log: Action = async (client, { ref, limit }, given) => {
  const fields = { ref, path: given?.replace(/\/$/, ""), follow: true };
  const commits = await client.list<HistoryEntry>("/api/repos/commits", "commits", fields, Number(limit));
  const rows = commits.map(({ sha, committer, author, message, renamed_from }) => {
    const note = renamed_from ? ` (renamed from ${renamed_from})` : "";
    return [...commitCells(sha, committer.date, author.name), harmless(firstLine(message) + note)];
  });
  return { data: { commits }, text: table(rows) || "No commits here. Check the path, or try another --ref." };
};

const blame: Action = async (client, { ref, ignoreRevs: ignore_revs }, path) => {
  const data = await client.get<OutputOf<typeof showBlame>>("/api/repos/blame", { ref, path, ignore_revs });
  const rows = data.ranges.flatMap(({ sha, line, lines }) => {
    const cells = commitCells(sha, data.commits[sha]?.date, data.commits[sha]?.author);
    return lines.map((text, index) => [...cells, String(line + index), harmless(text)]);
  });
  return { data, text: table(rows) || "The file is empty." };
};
