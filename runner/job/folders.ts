import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { join } from "node:path";

/** One job's folders. The workspace holds only the checkout; everything of the runner's is beside it. */
export type Folders = { root: string; workspace: string; temp: string; commandFiles: string; scratch: string };

export async function makeFolders(work: string, repositoryName: string): Promise<Folders> {
  const root = await realpath(await mkdtemp(join(work, "job-")));
  // The name is doubled as on GitHub, where workflows rely on the parent being theirs to write in.
  const workspace = join(root, "work", repositoryName, repositoryName);
  const temp = join(root, "temp");
  const folders = {
    root,
    workspace,
    temp,
    commandFiles: join(temp, "_runner_file_commands"),
    scratch: join(root, "scratch"),
  };
  await Promise.all(Object.values(folders).map((folder) => mkdir(folder, { recursive: true })));
  return folders;
}

export async function removeFolder(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true });
  } catch {
    // Go's module cache, for one, makes its folders read-only.
    await Bun.spawn(["chmod", "-R", "u+rwX", folder], { stderr: "ignore" }).exited;
    await rm(folder, { recursive: true, force: true });
  }
}
