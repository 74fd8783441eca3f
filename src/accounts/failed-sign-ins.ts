// Failed sign-ins in the audit log. Anybody can cause one, so repeats share an entry and the entries are bounded.
import { HOUR } from "../common/time.ts";
import type { App } from "../store/app.ts";
import type { Account } from "./accounts.ts";
import { ANONYMOUS } from "./actor.ts";
import { recordAudit } from "./audit.ts";

export type FailedSignIn = {
  reason: "password" | "second factor" | "disabled" | "single sign-on";
  /** Never the name that was typed, which is often a password. */
  user?: Account;
  address?: string;
};

export const MOST_ENTRIES_AN_HOUR = 100;
export const MOST_ENTRIES_KEPT = 10_000;
const LONGEST_ADDRESS = 45;

// Written out, so that SQLite uses the partial index.
const FAILURES = "audit_log WHERE verb = 'user.sign_in_failed'";

export function recordFailedSignIn(app: App, { reason, user, address }: FailedSignIn): void {
  const { db } = app;
  const since = app.now() - HOUR;
  db.transaction(() => {
    const [lately = 0] = db.column<number>(`SELECT count(*) FROM ${FAILURES} AND createdAt > $since`, { since });
    const exact = { reason, user: user?.name, address: address?.slice(0, LONGEST_ADDRESS) };
    if (countRepeat(app, exact, since)) return;
    // A flood from many addresses still shows whose accounts it tried.
    const detail = lately < MOST_ENTRIES_AN_HOUR ? exact : { ...exact, address: undefined };
    if (countRepeat(app, detail, since)) return;

    recordAudit(app, { verb: "user.sign_in_failed", actor: ANONYMOUS, detail: { ...detail, tries: 1 } });
    db.run(
      `DELETE FROM audit_log
       WHERE id IN (SELECT id FROM ${FAILURES} ORDER BY createdAt DESC LIMIT -1 OFFSET ${MOST_ENTRIES_KEPT})`,
    );
  });
}

/** False if there is no such entry yet. */
function countRepeat({ db }: App, detail: Record<string, string | undefined>, since: number): boolean {
  const changed = db.run(
    `UPDATE audit_log SET detail = json_set(detail, '$.tries', (detail ->> '$.tries') + 1)
     WHERE id IN (
       SELECT id FROM ${FAILURES} AND createdAt > $since AND detail ->> '$.reason' = $reason
         AND detail ->> '$.user' IS $user AND detail ->> '$.address' IS $address
     )`,
    { ...detail, since },
  );
  return changed > 0;
}
