// SQL for an account's names, present and former. Each function takes a placeholder or a column, never a user's text.

export function accountIdNamed(name: string): string {
  return `coalesce((SELECT id FROM accounts AS named WHERE named.name = ${name}),
                   (SELECT accountId FROM former_account_names AS former WHERE former.name = ${name}))`;
}

/** A name that is no account's, such as a bot's, stays as it is. */
export function presentName(name: string): string {
  return `coalesce((SELECT name FROM accounts AS present WHERE present.id = ${accountIdNamed(name)}), ${name})`;
}

/** For `IN`, on a column that keeps the name which was in use at the time. */
export function everyNameOf(name: string): string {
  return `SELECT ${presentName(name)}
          UNION ALL SELECT name FROM former_account_names WHERE accountId = ${accountIdNamed(name)}`;
}
