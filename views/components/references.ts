// Turns `#12`, `@name` and a commit's full id into links. The input is HTML in which users' text is already escaped.

const NOT_PROSE = /(<a[\s>].*?<\/a>|<code[\s>].*?<\/code>|<[^>]*>)/s;
const REFERENCE = /(?<![\w&/@#-])(?:#(\d{1,9})|@([A-Za-z\d][\w-]{0,38})|([\da-f]{40}))(?![\w@/-])/g;

export function linkReferences(html: string, repositoryPath: string): string {
  const link = (text: string, number?: string, name?: string, sha = ""): string => {
    if (number) return `<a href="${repositoryPath}/issues/${number}">${text}</a>`;
    if (name) return `<a class="mention" href="/${name}">${text}</a>`;
    return `<a href="${repositoryPath}/commit/${sha}"><code>${sha.slice(0, 7)}</code></a>`;
  };
  // Splitting on a group leaves the separators at the odd places.
  const parts = html.split(NOT_PROSE);
  return parts.map((part, index) => (index % 2 === 0 ? part.replace(REFERENCE, link) : part)).join("");
}
