// What protects one branch, for GitHub's API. Ours lists the rules.

import * as v from "valibot";
import { type Account, accountById } from "../../accounts/accounts.ts";
import { appsOfBots, type BotApp } from "../../accounts/apps/apps.ts";
import type { Team } from "../../accounts/teams.ts";
import { can } from "../../forge/access.ts";
import { type BranchRule, listRules, type Protection, protectionOf } from "../../forge/protection.ts";
import { tipOf } from "../../forge/refs.ts";
import { teamsWithRoles } from "../../forge/role-holders.ts";
import { Name } from "../fields.ts";
import { repositoryQuery } from "../operation.ts";

export type BranchProtection = {
  exists: boolean;
  /** All the rules that match it, together. */
  protection?: Protection;
  /** The rule that has its very name, and for an administrator who may bypass that. */
  own?: Omit<BranchRule, "bypass">;
  bypass?: { users: Account[]; apps: BotApp[]; teams: Team[] };
};

export const queryProtection = repositoryQuery({
  ability: "repository:read",
  input: v.object({ branch: Name }),
  read: ({ app: { db }, actor, repository }, { branch }): BranchProtection => {
    const found = {
      exists: tipOf(db, repository, branch) !== undefined,
      protection: protectionOf(db, repository.id, branch),
    };
    const rule = listRules(db, repository.id).find(({ pattern }) => pattern === branch);
    if (!rule) return found;
    const { bypass, ...own } = rule;
    if (!can(db, actor, repository, "repository:people")) return { ...found, own };
    const users = bypass.users.flatMap((id) => accountById(db, id) ?? []);
    return {
      ...found,
      own,
      bypass: {
        users,
        apps: appsOfBots(db, bypass.users),
        teams: teamsWithRoles(db, repository).filter(({ id }) => bypass.teams.includes(id)),
      },
    };
  },
});
