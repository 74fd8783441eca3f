import type { Operation } from "../operation.ts";
import * as invitations from "../people/invitations.ts";
import * as organisations from "../people/organisations.ts";
import * as security from "../people/security.ts";
import * as sshKeys from "../people/ssh-keys.ts";
import * as teams from "../people/teams.ts";
import * as users from "../people/users.ts";
import * as access from "./access.ts";
import * as contents from "./contents.ts";
import * as history from "./history.ts";
import * as mirrors from "./mirrors.ts";

export const HOSTING_OPERATIONS: Record<string, Record<string, Operation>> = {
  access,
  contents,
  history,
  invitations,
  mirrors,
  organisations,
  security,
  sshKeys,
  teams,
  users,
};
