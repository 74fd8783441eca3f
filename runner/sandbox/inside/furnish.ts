// The small things that each sandbox gets afresh: its devices, its own commands, and a few files of /etc.
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lchownSync,
  mkdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "../../machine/programs.ts";
import { type Blueprint, COMMANDS_FOLDER } from "../blueprint.ts";
import docker from "../commands/docker.sh" with { type: "text" };
import newuidmap from "../commands/newuidmap.sh" with { type: "text" };
import sudo from "../commands/sudo.sh" with { type: "text" };
import sysctl from "../commands/sysctl.sh" with { type: "text" };
import systemctl from "../commands/systemctl.sh" with { type: "text" };
import takeOverFiles from "../commands/take-over-files.sh" with { type: "text" };
import xvfb from "../commands/Xvfb.sh" with { type: "text" };
import { JOB_USER, ownersId } from "../ids.ts";
import { bind, MOUNT, makeDevice, mount } from "./kernel.ts";

const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS = {
  fd: "/proc/self/fd",
  stdin: "/proc/self/fd/0",
  stdout: "/proc/self/fd/1",
  stderr: "/proc/self/fd/2",
  ptmx: "pts/ptmx",
};
const TUN_DEVICE_NUMBER = (10 << 8) | 200;

export function mountDevices({ ids, podman }: Blueprint, oldRoot: string): void {
  const id = ownersId(ids, 0);
  const borrow = (name: string): void => {
    writeFileSync(`/dev/${name}`, "");
    bind(`${oldRoot}/dev/${name}`, `/dev/${name}`);
  };
  mount("tmpfs", "/dev", MOUNT.noSuid, `mode=755,uid=${id},gid=${id}`);
  for (const name of DEVICES) borrow(name);
  for (const [name, target] of Object.entries(DEVICE_LINKS)) symlinkSync(target, `/dev/${name}`);
  for (const name of ["pts", "shm", "net"]) mkdirSync(`/dev/${name}`);
  mount("devpts", "/dev/pts", MOUNT.noSuid | MOUNT.noExec, "newinstance,ptmxmode=0666,mode=620");
  mount("tmpfs", "/dev/shm", MOUNT.noSuid | MOUNT.noDevices, `mode=1777,uid=${id},gid=${id}`);

  if (!podman?.hasNetwork) return;
  if (!ids.isMachineRoot) borrow("net/tun");
  else {
    makeDevice("/dev/net/tun", 0o666, TUN_DEVICE_NUMBER);
    chmodSync("/dev/net/tun", 0o666);
  }
}

export function furnish({ ids, files, userFolders, podman }: Blueprint): void {
  const root = ownersId(ids, 0);
  const user = ownersId(ids, JOB_USER.id);
  const give = (path: string, mode: number, owner = root, group = owner): void => {
    lchownSync(path, owner, group);
    chmodSync(path, mode);
  };
  const makeFolder = (path: string, mode = 0o755, owner = root): void => {
    if (existsSync(path)) return;
    makeFolder(dirname(path));
    mkdirSync(path);
    give(path, mode, owner);
  };
  const write = (path: string, text: string, mode: number): void => {
    makeFolder(dirname(path));
    rmSync(path, { force: true });
    writeFileSync(path, text);
    give(path, mode);
  };

  give("/tmp", 0o1777);
  makeFolder("/run/lock", 0o1777);
  makeFolder(`/run/user/${JOB_USER.id}`, 0o700, user);
  for (const [path, text] of Object.entries(files)) write(path, text, 0o644);
  for (const folder of userFolders.filter(existsSync)) lchownSync(folder, user, user);

  const commands = { sudo, docker, sysctl, systemctl, ...(podman && { newuidmap, newgidmap: newuidmap }) };
  for (const [name, script] of Object.entries(commands)) write(join(COMMANDS_FOLDER, name), script, 0o755);
  write("/run/reviewos/take-over-files", takeOverFiles, 0o755);
  // It is on the PATH only once the real one is installed, because scripts look for it to decide whether to install it.
  write("/run/reviewos/Xvfb", xvfb, 0o755);
  if (existsSync("/usr/bin/Xvfb")) symlinkSync("/run/reviewos/Xvfb", join(COMMANDS_FOLDER, "Xvfb"));
  if (podman) write("/run/reviewos/may-use-podman", "", 0o644);

  // The one program by which the job's user becomes its root. The machine's setuid programs are not the job's root's.
  copyFileSync(findProgram("setpriv") ?? "setpriv", "/run/reviewos/become");
  give("/run/reviewos/become", 0o4750, root, user);
  // For a step that sets its own PATH, or names sudo in full.
  rmSync("/usr/bin/sudo", { force: true });
  symlinkSync(join(COMMANDS_FOLDER, "sudo"), "/usr/bin/sudo");
  lchownSync("/usr/bin/sudo", root, root);
}
