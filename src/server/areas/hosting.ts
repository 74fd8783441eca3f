// People, and the repositories that they push to and browse.
import { reconcileAllRefs } from "../../forge/refs.ts";
import { GIT_ROUTES } from "../git/http.ts";
import { ACCOUNT_PAGES } from "../pages/account.tsx";
import { BROWSE_PAGES } from "../pages/browse.tsx";
import { HISTORY_PAGES } from "../pages/history.tsx";
import { HOME_PAGES } from "../pages/home.tsx";
import { REPOSITORY_PAGES } from "../pages/repository.tsx";
import { SIGN_IN_PAGES } from "../pages/sign-in.tsx";
import type { Area } from "./area.ts";

export const HOSTING: Area = {
  routes: [
    ...GIT_ROUTES,
    ...ACCOUNT_PAGES,
    ...BROWSE_PAGES,
    ...HISTORY_PAGES,
    ...HOME_PAGES,
    ...REPOSITORY_PAGES,
    ...SIGN_IN_PAGES,
  ],
  start(app) {
    const recovery = reconcileAllRefs(app);
    return () => recovery;
  },
};
