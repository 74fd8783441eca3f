// Whom a text names. What is written as code names nobody.

const CODE = /```.*?(?:```|$)|`[^`\n]*`|<!--.*?(?:-->|$)/gs;
const MENTION = /(?<![\w&/@#-])@([A-Za-z\d][\w-]{0,38})(?![\w@/-])/g;
const MOST_MENTIONS = 50;

export function withoutCode(markdown: string): string {
  return markdown.replace(CODE, "\n");
}

export function namesMentionedIn(markdown: string): string[] {
  const names = new Set([...withoutCode(markdown).matchAll(MENTION)].map(([, name = ""]) => name));
  return [...names].slice(0, MOST_MENTIONS);
}
