// Git as the user has set it up, for the commands that change their checkout.
import { shellQuote } from "../../../runner/machine/programs.ts";
import { ownCommand } from "../../common/own-command.ts";
import { refuse } from "../../common/refusal.ts";
import { runUsersGit, tryGit } from "../../git/spawn.ts";

export async function userGit(args: string[], env?: Record<string, string | undefined>): Promise<void> {
  if ((await runUsersGit(args, env)) !== 0) refuse("conflict", "git failed, for the reason above.");
}

/** Has git ask this program for the server's password, so that no token is written into a checkout. */
export function credentialSettings(url: string): string[] {
  const helper = [...ownCommand(), "git-credential"].map(shellQuote).join(" ");
  return ["-c", `credential.${url}.helper=`, "-c", `credential.${url}.helper=!${helper}`];
}

export async function currentBranch(): Promise<string> {
  const { stdout } = await tryGit(".", ["branch", "--show-current"]);
  return stdout.toString().trim() || refuse("invalid", "No branch is checked out here, so say which you mean.");
}

/** A branch that exists is only ever moved forward, so no local commit is lost. */
export async function switchTo(branch: string, commit: string): Promise<void> {
  const { status } = await tryGit(".", ["show-ref", "--verify", "--quiet", `refs/heads/${branch}`]);
  if (status !== 0) return userGit(["switch", "--quiet", `--create=${branch}`, commit]);
  await userGit(["switch", "--quiet", "--", branch]);
  await userGit(["merge", "--quiet", "--ff-only", commit]);
}
