// `volumes`: which of the machine's files a container may be given.
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { quote } from "../../src/common/words.ts";
import { type BareJob, isGranted } from "../job/bare-job.ts";
import { isInside } from "../machine/mounts.ts";
import type { Engine } from "./engine.ts";

/** `source` is a path, a volume's name, or absent for a volume that has none. */
export type Volume = { source?: string; target: string; mode: string };

const USUAL_SOCKETS = ["/var/run/docker.sock", "/run/docker.sock", "/run/podman/podman.sock"];

export function readVolume(text: string): Volume {
  const [, source, target, mode = "rw"] =
    /^(?:(\/[^:]*|\w[\w.-]*):)?(\/[^:]*)(?::(ro|rw))?(?:[:,][zZ])?$/.exec(text) ?? [];
  if (!target) throw new Error(`${quote(text)} is not a volume. Write one like name:/data or /source:/target:ro.`);
  return { source, target, mode };
}

/** Returns the path to mount. A runner that isolates its jobs shares only what its operator has listed. */
export function allowedSource(job: BareJob, engine: Engine, written: string): string {
  const { container_volumes: listed } = job.settings;
  const { isolation } = job.equipment;
  const source = realOrPlain(written);
  const sockets = [engine.socket, ...USUAL_SOCKETS].map(realOrPlain);
  if (sockets.includes(source) && isGranted(job, "docker-socket")) return engine.socket;
  if (job.assignment.trusted && listed.some((folder) => isInside(source, realOrPlain(folder)))) return source;

  const fix = "A runner's container_volumes can allow it, for trusted jobs.";
  if (sockets.some((socket) => isInside(socket, source))) {
    throw new Error(`The volume ${written} would give the job the engine's socket, and with it the machine. ${fix}`);
  }
  if (isolation !== "host") throw new Error(`This runner isolates its jobs, so ${written} cannot be a volume. ${fix}`);
  // docker makes a missing folder, and podman does not.
  if (!existsSync(source)) mkdirSync(source, { recursive: true });
  return source;
}

function realOrPlain(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}
