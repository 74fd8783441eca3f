// Finds `#12`, `owner/name#12`, `@name` and a commit's full id, which become links.

export type Reference = { text: string; href: string; className?: string };

const ISSUE = /(?<repository>[A-Za-z\d][\w-]{0,38}\/[\w.-]{1,100})?#(?<number>\d{1,9})/;
const MENTION = /@(?<name>[A-Za-z\d][\w-]{0,38})/;
const COMMIT = /[\da-f]{40}/;
const REFERENCE = new RegExp(`(?<![\\w&/@#-])(?:${ISSUE.source}|${MENTION.source}|${COMMIT.source})(?![\\w@/-])`, "g");

/** The prose, in order, with each reference in it picked out. */
export function splitAtReferences(prose: string, repositoryPath: string): (string | Reference)[] {
  const parts: (string | Reference)[] = [];
  let end = 0;
  for (const match of prose.matchAll(REFERENCE)) {
    parts.push(prose.slice(end, match.index), referenceOf(match, repositoryPath));
    end = match.index + match[0].length;
  }
  return [...parts, prose.slice(end)];
}

function referenceOf({ 0: text, groups = {} }: RegExpExecArray, repositoryPath: string): Reference {
  const { repository, number, name } = groups;
  const home = repository ? `/${repository}` : repositoryPath;
  if (number) return { text, href: `${home}/issues/${number}` };
  if (name) return { text, href: `/${name}`, className: "mention" };
  return { text: text.slice(0, 7), href: `${home}/commit/${text}`, className: "commit-id" };
}
