import type { VNode } from "preact";
import { AccountPage } from "../../../views/pages/account.tsx";
import { TokensPage } from "../../../views/pages/tokens.tsx";
import { changePassword, createToken, listTokens, revokeToken, showUser } from "../../operations/account.ts";
import type { Route } from "../http/route.ts";
import { submits } from "./forms.ts";
import { page } from "./page.tsx";
import type { Visit } from "./visit.ts";

async function renderTokens({ call }: Visit, created?: string): Promise<VNode> {
  return <TokensPage tokens={(await call(listTokens)).tokens} created={created} />;
}

export const ACCOUNT_PAGES: Route[] = [
  ...page({
    path: "/settings",
    render: async ({ call, query }) => {
      return <AccountPage hasPassword={(await call(showUser)).user.has_password} isSaved={"saved" in query} />;
    },
    forms: { password: submits(changePassword, () => "/settings?saved") },
  }),

  ...page({
    path: "/settings/tokens",
    render: (visit) => renderTokens(visit),
    forms: {
      create: async (visit, fields) => {
        const chosen = Object.entries(fields.scopes ?? {}).filter(([, level]) => level !== "");
        const { token } = await visit.call(createToken, { ...fields, scopes: chosen.map((pair) => pair.join(":")) });
        return renderTokens(visit, token);
      },
      revoke: submits(revokeToken),
    },
  }),
];
