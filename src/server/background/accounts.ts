// Users and organisations, and the ways of signing in.
import { forgetExpiredSessions } from "../../accounts/sessions.ts";
import { HOUR } from "../../common/time.ts";
import { ORGANISATION_PAGES } from "../pages/accounts/organisations.tsx";
import { ACCOUNT_PAGES } from "../pages/accounts/settings.tsx";
import { SIGN_IN_PAGES } from "../pages/accounts/sign-in.tsx";
import { SINGLE_SIGN_ON_PAGES } from "../pages/accounts/single-sign-on.ts";
import { USER_PAGES } from "../pages/accounts/users.tsx";
import { type BackgroundWork, byAge } from "./background-work.ts";

export const PEOPLE: BackgroundWork = {
  routes: [...ACCOUNT_PAGES, ...ORGANISATION_PAGES, ...SIGN_IN_PAGES, ...SINGLE_SIGN_ON_PAGES, ...USER_PAGES],
  sweeps: [{ name: "expired sessions and links", every: HOUR, run: byAge(forgetExpiredSessions) }],
};
