// What the runner tells the process that assembles a sandbox. `sandbox.ts` describes the whole.
import type { Mount } from "../machine/machine.ts";
import type { SandboxIds } from "./ids.ts";

/** The sandbox's own commands, such as sudo. They come first on the job's PATH. */
export const COMMANDS_FOLDER = "/run/reviewos/bin";
export const TOOL_CACHE = "/opt/hostedtoolcache";

/** Who in the sandbox is given what root owns on the machine. */
export type Owner = "root" | "user";

/** A folder that the job can change, with its changes going to `upper`. */
export type Overlay = {
  target: string;
  owner: Owner;
  upper: string;
  /** Folders that the runner has made, topmost first. */
  layers: string[];
  /** The machine's folder, which lies under those. */
  source?: string;
  /** It is left out if its file system cannot be overlaid. */
  isOptional?: boolean;
};

export type Link = { path: string; target: string };

/** How the machine's folders are laid under an overlay. The runner finds the best that works at its start. */
export type Technique = {
  /** User namespaces for idmapped mounts, by which a job owns the machine's files. Otherwise it owns only folders. */
  idmaps?: Record<Owner, string>;
  /** Whether they are read as a stranger. It must be so wherever a job's ids own any of their files. */
  isFiltered: boolean;
};

export type Blueprint = {
  ids: SandboxIds;
  technique: Technique;
  /** An empty folder to assemble it in. */
  stage: string;
  root: Overlay;
  overlays: Overlay[];
  binds: Mount[];
  /** Made where nothing is in the way. */
  links: Link[];
  /** Paths that are to be absent, or where a bind shows them, empty. */
  hidden: string[];
  /** Paths that are to be absent from overlays alone. */
  unlisted: string[];
  /** Folders of the system that the job's user may write in. */
  userFolders: string[];
  /** Small files to write, by path. */
  files: Record<string, string>;
  /** Whether containers may be built and run inside, and if so whether they can have a network of their own. */
  podman?: { hasNetwork: boolean };
  mostProcesses: number;
  /** The agent's command line. */
  agent: string[];
};
