// The variables by which GitHub's images describe themselves. Actions choose builds and name caches by them.
import { type Machine, perform, type Variables } from "../machine/machine.ts";
import { runProgram } from "../machine/programs.ts";

/** An image may set the last two itself. */
const PROBE = `
if [ -r /etc/os-release ]; then . /etc/os-release; elif [ -x /usr/bin/sw_vers ]; then
  ID=macos IMAGE_VERSION=$(/usr/bin/sw_vers -productVersion) VERSION_ID=\${IMAGE_VERSION%%.*}
fi
echo "$ID|$VERSION_ID|$IMAGE_VERSION|$ImageOS|$ImageVersion"`;

const ofContainers = new WeakMap<Machine, Promise<Variables>>();
let ofThisMachine: Promise<Variables> | undefined;

export async function imageVariables(machine: Machine): Promise<Variables> {
  return { ...(await systemOf(machine)), AGENT_TOOLSDIRECTORY: machine.toolCache };
}

function systemOf(machine: Machine): Promise<Variables> {
  if (machine.kind === "container") {
    // An image need not have a shell, if its job runs only actions.
    const probe = () => perform(machine, ["sh", "-c", PROBE]).then(describeSystem, () => ({}));
    return ofContainers.getOrInsertComputed(machine, probe);
  }
  // A sandbox is a copy of this machine.
  ofThisMachine ??= runProgram(["/bin/sh", "-c", PROBE], { env: {} }).then(describeSystem, (error) => {
    ofThisMachine = undefined;
    throw error;
  });
  return ofThisMachine;
}

/** GitHub's `ubuntu24` is 24.04, so any other release keeps its second number. */
export function describeSystem(answer: string): Variables {
  const [id = "", version = "", build, ownName, ownVersion] = answer.split("\n").at(-1)?.split("|") ?? [];
  const release = version.replace(/\.04$/, "").split(".").slice(0, 2).join("");
  const variables = { ImageOS: ownName || id + release, ImageVersion: ownVersion || build || version };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
}
