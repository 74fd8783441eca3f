import { forgetExpiredSessions } from "../../accounts/sessions.ts";
import { HOUR } from "../../common/time.ts";
import { type BackgroundWork, byAge } from "./background-work.ts";

export const ACCOUNTS: BackgroundWork = {
  sweeps: [{ name: "expired sessions and links", every: HOUR, run: byAge(forgetExpiredSessions) }],
};
