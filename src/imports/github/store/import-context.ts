// An import writes rows and announces nothing, so that years of history start no runs and send no mail.
import { type Account, findAccount, requireUser } from "../../../accounts/accounts.ts";
import { lookUp } from "../../../common/json.ts";
import { refuse } from "../../../common/refusal.ts";
import type { Authored } from "../../../forge/issues/issues.ts";
import type { Repository } from "../../../forge/repositories.ts";
import type { App } from "../../../store/app.ts";
import type { User } from "../records.ts";

/** The id of an author who has no account here. A job's is 0. */
export const NOBODY = -1;

export type Kind =
  | "source"
  | "ref"
  | "label"
  | "milestone"
  | "issue"
  | "pull request"
  | "review"
  | "comment"
  | "review comment"
  | "release"
  | "release file"
  | "LFS object"
  | "branch rule"
  | "tag rule"
  | "merge setting"
  | "token setting"
  | "environment"
  | "variable"
  | "webhook";

/** `added` counts each kind. `notes` are about what was left as it is, or could not come as it was. */
export type ImportReceipt = { added: Partial<Record<Kind, number>>; notes: string[] };

/** One request's worth of an import. */
export class ImportContext {
  readonly receipt: ImportReceipt = { added: {}, notes: [] };

  /** `authors` gives a user here for a GitHub name, or empty text for nobody. */
  constructor(
    readonly app: App,
    readonly repository: Repository,
    readonly importer: Account,
    private readonly authors: Record<string, string> = {},
  ) {
    for (const name of Object.values(authors).filter(Boolean)) {
      if (this.#maySpeakFor(requireUser(app.db, name))) continue;
      refuse("forbidden", `Only an administrator can put words under ${name}'s name. You can name only yourself.`);
    }
  }

  /** The id that something was given here, even if it has been deleted since. */
  idOf(kind: Kind, key: string | number): number | undefined {
    const sql = "SELECT localId FROM imported WHERE repositoryId = $id AND kind = $kind AND key = $key";
    return this.app.db.column<number>(sql, { id: this.repository.id, kind, key: String(key) })[0];
  }

  has(kind: Kind, key: string | number): boolean {
    return this.idOf(kind, key) !== undefined;
  }

  record(kind: Kind, key: string | number, localId = 0): void {
    this.app.db.insert("imported", { repositoryId: this.repository.id, kind, key: String(key), localId });
    this.receipt.added[kind] = (this.receipt.added[kind] ?? 0) + 1;
  }

  note(sentence: string): void {
    this.receipt.notes.push(sentence);
  }

  /** The user here who has that name on GitHub. */
  userFor(login: string): Account | undefined {
    const account = findAccount(this.app.db, lookUp(this.authors, login) ?? login);
    return account?.kind === "user" ? account : undefined;
  }

  person({ login }: User): { id: number; name: string } {
    const user = this.userFor(login);
    if (user && this.#maySpeakFor(user)) return user;
    // It must not read as if the account here with the same name had written it.
    return { id: NOBODY, name: findAccount(this.app.db, login) ? `${login} (GitHub)` : login };
  }

  authored(user: User, time: string): Authored {
    const { id, name } = this.person(user);
    return { authorId: id, author: name, createdAt: Date.parse(time) };
  }

  #maySpeakFor({ id }: Account): boolean {
    return this.importer.isAdmin === 1 || id === this.importer.id;
  }
}

export function timeOf(time: string | null | undefined): number | null {
  return time ? Date.parse(time) : null;
}
