// An import writes rows and announces nothing, so that years of history start no runs and send no mail.
import { type Account, accountById, findAccount, requireUser } from "../../../accounts/accounts.ts";
import { refuse } from "../../../common/refusal.ts";
import type { Authored } from "../../../forge/issues/issues.ts";
import type { Repository } from "../../../forge/repositories.ts";
import type { App } from "../../../store/app.ts";
import type { Db } from "../../../store/database.ts";
import { emptyReceipt, type User } from "../records.ts";
import { Ledger } from "./ledger.ts";

/** The id of an author who has no account here. A job's is 0. */
export const NOBODY = -1;

type Person = { id: number; name: string };

/** One request's worth of an import into a repository. */
export class ImportContext extends Ledger {
  /** What came with the repository's organisation. */
  readonly ofOwner: Ledger;
  readonly #authors = new Map<string, number>();
  readonly #people = new Map<string, Person>();

  /** `authors` gives a user here for a name at the source, or empty text for nobody. */
  constructor(
    readonly app: App,
    readonly repository: Repository,
    readonly importer: Account,
    authors: Record<string, string> = {},
  ) {
    super(app.db, "repository", repository.id, emptyReceipt());
    this.ofOwner = new Ledger(app.db, "owner", repository.ownerId, this.receipt);
    for (const [login, name] of Object.entries(authors)) {
      const user = name ? requireUser(app.db, name) : undefined;
      if (user && !this.#maySpeakFor(user)) {
        refuse("forbidden", `Only an administrator can put words under ${name}'s name. You can name only yourself.`);
      }
      const earlier = matchedUser(app.db, this, login);
      if (earlier && earlier.id !== user?.id) refuseSecondMatch(login, earlier, [repository.fullName]);
      this.#authors.set(login.toLowerCase(), user?.id ?? NOBODY);
    }
  }

  /** What the source is, such as GitHub. */
  get host(): string {
    return this.keys("host")[0] ?? "GitHub";
  }

  /** So that a later import need not be told again. */
  rememberAuthors(): void {
    for (const [login, id] of this.#authors) this.save("person", login, id);
  }

  /** The user here who has that name at the source. */
  userFor(login: string): Account | undefined {
    const key = login.toLowerCase();
    const chosen = this.#authors.get(key) ?? this.idOf("person", key) ?? this.ofOwner.idOf("person", key);
    const account = chosen === undefined ? findAccount(this.app.db, login) : accountById(this.app.db, chosen);
    return account?.kind === "user" ? account : undefined;
  }

  person({ login }: User): Person {
    return this.#people.getOrInsertComputed(login, () => {
      const user = matchedUser(this.app.db, this, login) ?? this.userFor(login);
      if (user && this.#maySpeakFor(user)) {
        // One person's words must not be split between two users, whatever is said of the name later.
        this.save("author", login.toLowerCase(), user.id);
        return user;
      }
      // It must not read as if the account here with the same name had written it.
      return { id: NOBODY, name: findAccount(this.app.db, login) ? `${login} (${this.host})` : login };
    });
  }

  authored(user: User, time: string): Authored {
    const { id, name } = this.person(user);
    return { authorId: id, author: name, createdAt: Date.parse(time) };
  }

  #maySpeakFor({ id }: Account): boolean {
    return this.importer.isAdmin === 1 || id === this.importer.id;
  }
}

/** The user who has that name's words in a repository, or has been chosen there to have them. */
export function matchedUser(db: Db, ofRepository: Ledger, login: string): Account | undefined {
  const userOf = (kind: "author" | "person") => accountById(db, ofRepository.idOf(kind, login.toLowerCase()) ?? NOBODY);
  return userOf("author") ?? userOf("person");
}

export function refuseSecondMatch(login: string, { name }: Account, repositories: string[]): never {
  const where = repositories.join(", ");
  return refuse(
    "conflict",
    `${login} is already matched to ${name} in ${where}, and a match cannot be changed. Leave ${login} out, or delete the repository and import it again by name.`,
  );
}

export function timeOf(time: string | null | undefined): number | null {
  return time ? Date.parse(time) : null;
}
