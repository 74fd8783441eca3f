// The people and the issues that a text names. What is written as code names nothing.

const CODE = /```.*?(?:```|$)|`[^`\n]*`|<!--.*?(?:-->|$)/gs;
const MENTION = /(?<![\w&/@#-])@([A-Za-z\d][\w-]{0,38})(?![\w@/-])/g;
const REPOSITORY = String.raw`([A-Za-z\d][\w-]{0,38})/([\w.-]{1,100})`;
const SHORT_REFERENCE = new RegExp(String.raw`(?<![\w&/@#-])(?:${REPOSITORY})?#(\d{1,9})(?![\w@/-])`, "g");
const ISSUE_PATH = String.raw`/${REPOSITORY}/(?:issues|pull)/(\d{1,9})\b`;
const MOST_MENTIONS = 50;

export function withoutCode(markdown: string): string {
  return markdown.replace(CODE, "\n");
}

export function namesMentionedIn(markdown: string): string[] {
  const names = new Set([...withoutCode(markdown).matchAll(MENTION)].map(([, name = ""]) => name));
  return [...names].slice(0, MOST_MENTIONS);
}

/** Without an owner and a name, it is in the text's own repository. */
export type IssueAddress = { owner?: string; name?: string; number: number };

/** As `#8`, as `owner/name#8`, or by its address. `url` is the server's. */
export function issuesMentionedIn(markdown: string, url: string): IssueAddress[] {
  const prose = withoutCode(markdown);
  const address = new RegExp(RegExp.escape(url) + ISSUE_PATH, "g");
  const matches = [...prose.matchAll(SHORT_REFERENCE), ...prose.matchAll(address)];
  const distinct = [...new Map(matches.map((match) => [match[0], match])).values()];
  return distinct.slice(0, MOST_MENTIONS).map(([, owner, name, number]) => ({ owner, name, number: Number(number) }));
}
