// The system calls that a sandbox is assembled with. Running mount(8) for each would take most of a job's budget.
import { dlopen, type Pointer, read } from "bun:ffi";

export const MOUNT = { noSuid: 2, noDevices: 4, noExec: 8, bind: 4096, recursive: 16_384 };

const AT_CURRENT_FOLDER = -100;
const AT_EMPTY_PATH = 0x1000;
const AT_RECURSIVE = 0x8000;
const ATTRIBUTES = { readOnly: 1n, noSuid: 2n, idmap: 0x10_0000n };
const CLONE_TREE = 1;
const MOVE_FROM_DESCRIPTOR = 4;
const DETACH = 2;
const CHARACTER_DEVICE = 0o020000;
const SET_PARENT_DEATH_SIGNAL = 1;
const SIGKILL = 9;

// These three have the same numbers on every architecture, and no wrapper before glibc 2.36.
const OPEN_TREE = 428;
const MOVE_MOUNT = 429;
const MOUNT_SETATTR = 442;

const { symbols: libc } = dlopen("libc.so.6", {
  mount: { args: ["ptr", "ptr", "ptr", "u64", "ptr"], returns: "i32" },
  umount2: { args: ["ptr", "i32"], returns: "i32" },
  pivot_root: { args: ["ptr", "ptr"], returns: "i32" },
  mknod: { args: ["ptr", "u32", "u64"], returns: "i32" },
  setfsuid: { args: ["u32"], returns: "i32" },
  setfsgid: { args: ["u32"], returns: "i32" },
  prctl: { args: ["i32", "u64"], returns: "i32" },
  close: { args: ["i32"], returns: "i32" },
  syscall: { args: ["i64", "i64", "ptr", "i64", "ptr", "i64"], returns: "i32" },
  __errno_location: { args: [], returns: "ptr" },
});
const errno = libc.__errno_location() as Pointer;

function text(value: string): Buffer {
  return Buffer.from(`${value}\0`);
}

function check(result: number, action: string): number {
  if (result >= 0) return result;
  const code = -read.i32(errno);
  // Loading this takes milliseconds.
  throw new Error(`Could not ${action}: ${process.getBuiltinModule("node:util").getSystemErrorName(code)}.`);
}

export function mount(type: string, target: string, flags = 0, options = ""): void {
  check(libc.mount(text(type), text(target), text(type), flags, text(options)), `mount ${type} on ${target}`);
}

export function bind(source: string, target: string): void {
  check(libc.mount(text(source), text(target), null, MOUNT.bind | MOUNT.recursive, null), `bind ${target}`);
}

export function makeReadOnly(target: string): void {
  const attributes = BigUint64Array.of(ATTRIBUTES.readOnly | ATTRIBUTES.noSuid, 0n, 0n, 0n);
  const result = libc.syscall(MOUNT_SETATTR, AT_CURRENT_FOLDER, text(target), AT_RECURSIVE, attributes, 32);
  check(result, `make ${target} read-only`);
}

/** Shows `source` at `target`, read-only, with its files' owners translated by the user namespace. */
export function bindIdmapped(source: string, target: string, namespace: number): void {
  const tree = check(libc.syscall(OPEN_TREE, AT_CURRENT_FOLDER, text(source), CLONE_TREE, null, 0), `clone ${source}`);
  try {
    const attributes = BigUint64Array.of(ATTRIBUTES.readOnly | ATTRIBUTES.idmap, 0n, 0n, BigInt(namespace));
    check(libc.syscall(MOUNT_SETATTR, tree, text(""), AT_EMPTY_PATH, attributes, 32), `idmap ${source}`);
    const result = libc.syscall(MOVE_MOUNT, tree, text(""), AT_CURRENT_FOLDER, text(target), MOVE_FROM_DESCRIPTOR);
    check(result, `attach ${source}`);
  } finally {
    libc.close(tree);
  }
}

export function detach(target: string): void {
  check(libc.umount2(text(target), DETACH), `unmount ${target}`);
}

export function pivotRoot(root: string, oldRoot: string): void {
  check(libc.pivot_root(text(root), text(oldRoot)), "enter the new root");
}

/** It holds for the program that this process then becomes. */
export function dieWithParent(): void {
  check(libc.prctl(SET_PARENT_DEATH_SIGNAL, SIGKILL), "ask to end with the runner");
}

/** With the number 0, an overlay's mark for a file that has been deleted. */
export function makeDevice(path: string, mode: number, number: number): void {
  check(libc.mknod(text(path), CHARACTER_DEVICE | mode, number), `make ${path}`);
}

/** An overlay that is mounted during `action` reads its layers with this id's rights, whoever asks it later. */
export function withFileRightsOf(id: number, action: () => void): void {
  libc.setfsgid(id);
  libc.setfsuid(id);
  try {
    // These calls report no failure. Each returns the id that was in force.
    if (libc.setfsuid(id) !== id || libc.setfsgid(id) !== id) throw new Error(`Could not take the id ${id}.`);
    action();
  } finally {
    libc.setfsuid(0);
    libc.setfsgid(0);
  }
}
