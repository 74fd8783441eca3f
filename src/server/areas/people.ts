// Users and organisations, and the ways of signing in.
import { forgetExpiredSessions } from "../../accounts/sessions.ts";
import { HOUR } from "../../common/time.ts";
import { ACCOUNT_PAGES } from "../pages/people/account.tsx";
import { ORGANISATION_PAGES } from "../pages/people/organisations.tsx";
import { SIGN_IN_PAGES } from "../pages/people/sign-in.tsx";
import { SINGLE_SIGN_ON_PAGES } from "../pages/people/single-sign-on.ts";
import { USER_PAGES } from "../pages/people/users.tsx";
import { type Area, byAge } from "./area.ts";

export const PEOPLE: Area = {
  routes: [...ACCOUNT_PAGES, ...ORGANISATION_PAGES, ...SIGN_IN_PAGES, ...SINGLE_SIGN_ON_PAGES, ...USER_PAGES],
  sweeps: [{ name: "expired sessions and links", every: HOUR, run: byAge(forgetExpiredSessions) }],
};
