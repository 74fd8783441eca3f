// The Gitea that docs/from-gitea.md imports from: a real one on loopback, with the repository acme/app.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { Gitea } from "../bench/peers/gitea.ts";
import { scratchFolder } from "./shell.ts";

export async function startGitea() {
  await using stack = new AsyncDisposableStack();
  const home = stack.use(await scratchFolder());
  // It does not run as root, and the user that it runs as may not be able to reach where it is installed.
  copyFileSync(Bun.which("gitea"), join(home.path, "gitea"));
  const gitea = stack.use(new Gitea(home.path, join(home.path, "gitea")));
  await gitea.start();
  await gitea.createAdmin();
  await gitea.api("/orgs", { username: "acme" });
  await gitea.api("/orgs/acme/repos", { name: "app", auto_init: true, default_branch: "main" });
  await gitea.api("/repos/acme/app/issues", { title: "The cart is empty" });
  return Object.assign(stack.move(), { url: gitea.url, token: gitea.token });
}
