import { ACCOUNT_COLUMNS, type Account } from "../accounts/accounts.ts";
import { type AuthorCount, countAuthors } from "../git/authors.ts";
import type { App } from "../store/app.ts";
import { personFor } from "./commit-person.ts";
import { tipOf } from "./refs.ts";
import { gitDirectory, type Repository } from "./repositories.ts";

export type Contributor = AuthorCount & { user?: Account };

/**
 * The authors of the default branch, the busiest first. An address is matched only to the owner, and to those who have opened
 * an issue or pull request here. Otherwise anybody could learn whose an address is, by committing under it.
 */
export async function listContributors(app: App, repository: Repository): Promise<Contributor[]> {
  const tip = tipOf(app.db, repository, repository.defaultBranch);
  const authors = tip ? await countAuthors(gitDirectory(app, repository), tip) : [];
  const known = app.db.all<Account & { email: string | null }>(
    `SELECT ${ACCOUNT_COLUMNS}, email FROM accounts
     WHERE kind = 'user' AND id IN (SELECT $ownerId UNION SELECT authorId FROM issues WHERE repositoryId = $id)`,
    { id: repository.id, ownerId: repository.ownerId },
  );
  const byAddress = new Map<string, Account>();
  for (const { email, ...user } of known) if (email) byAddress.set(email.toLowerCase(), user);
  for (const { email: _, ...user } of known) byAddress.set(personFor(app, user.name).email.toLowerCase(), user);

  const contributors = new Map<number | string, Contributor>();
  for (const author of authors) {
    const user = byAddress.get(author.email.toLowerCase());
    const key = user?.id ?? author.email.toLowerCase();
    const earlier = contributors.get(key);
    contributors.set(key, { ...author, user, ...earlier, commits: author.commits + (earlier?.commits ?? 0) });
  }
  return [...contributors.values()].sort((one, other) => other.commits - one.commits);
}
