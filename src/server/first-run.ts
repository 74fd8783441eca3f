import { createAccount, hasAccounts } from "../accounts/accounts.ts";
import { createSignInLink } from "../accounts/sessions.ts";
import { createToken } from "../accounts/tokens.ts";
import type { App } from "../store/app.ts";

const TOKEN_DAYS = 30;

/** On a data folder with no accounts, creates the administrator and returns what to tell them. */
export function welcomeOnFirstRun(app: App): string | undefined {
  return app.db.transaction(() => {
    if (hasAccounts(app.db)) return undefined;
    const admin = createAccount(app, "admin", "user", true);
    const scopes = { contents: "write", actions: "admin", actions_logs: "read", shell: "write" } as const;
    const token = createToken(app, admin, { name: "first push", scopes, days: TOKEN_DAYS });
    return [
      `Created ${app.folder} and the administrator "admin". What follows is shown only this once.`,
      "",
      "Sign in with this link, which works once:",
      `  ${createSignInLink(app, admin)}`,
      "",
      `Push from inside any git repository. The token lasts ${TOKEN_DAYS} days, and my-project can be any name:`,
      `  git push ${app.url.replace("//", `//admin:${token}@`)}/admin/my-project.git HEAD`,
      "",
    ].join("\n");
  });
}
