// The manual's Containerfile and compose file, built from a base that is made of this machine's own git.
import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { PROJECT, scratchFolder, sh, until, writeFiles } from "../support/shell.ts";
import { addPrograms, importImage, layOutBusybox, useOwnPodman } from "./podman.ts";

const URL = "http://127.0.0.1:3000";

test("the server starts under podman-compose, takes a push, stops cleanly, and still has it in a new container", async () => {
  await using folder = await scratchFolder();
  await useOwnPodman(folder.path);
  const root = join(folder.path, "image");
  await layOutBusybox(root);
  await addPrograms(root, ["git"]);
  await importImage(root, "localhost/with-git");

  const cwd = join(folder.path, "site");
  for (const name of ["Containerfile", "compose.yaml"]) cpSync(join(PROJECT, "docs/deploy", name), join(cwd, name));
  cpSync(process.env.REVIEWOS_BIN, join(cwd, "reviewos"));
  const compose = (...words) =>
    sh(["podman-compose", ...words], { cwd, env: { BASE: "localhost/with-git", PUBLIC_URL: URL } });
  const start = async (...flags) => {
    await compose("up", "--detach", ...flags);
    await until(
      "the server to answer",
      () =>
        fetch(`${URL}/healthz`).then(
          ({ ok }) => ok,
          () => false,
        ),
      60,
    );
  };

  await start("--build");
  const [id] = (await sh(["podman", "ps", "-q"])).split("\n");
  const remote = await until("its greeting", async () => /git push (\S+)/.exec(await sh(["podman", "logs", id]))?.[1]);
  await writeFiles(folder.path, { "tree/README.md": "Hello\n" });
  const git = (...words) => sh(["git", ...words], { cwd: join(folder.path, "tree") });
  for (const words of ["init -q -b main", "add .", "commit -qm First", `push -q ${remote} main`])
    await git(...words.split(" "));
  expect(await sh(["podman", "exec", id, "id", "-u"])).toBe("1000");
  await compose("exec", "-T", "reviewos", "reviewos", "admin", "create-user", "ada");

  await compose("stop");
  expect(await sh(["podman", "inspect", "--format={{.State.ExitCode}}", id])).toBe("0");
  await compose("down");
  await start();
  expect(await git("ls-remote", remote, "main")).toStartWith(await git("rev-parse", "HEAD"));
  await git("clone", "-q", remote, "../again");
  expect((await fetch(`${URL}/ada`)).status).toBe(200);
  await compose("down");
});
