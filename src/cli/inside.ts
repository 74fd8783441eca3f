// What the runner starts of itself in a job's sandbox, container or network, and the server to read a large report.
import { messageOf } from "../common/refusal.ts";

const ROLES: Record<string, (argument: string) => Promise<void>> = {
  coverage: async () => {
    const { serveAsReader } = await import("../results/reports/off-thread.ts");
    return serveAsReader((await import("../coverage/reader.ts")).readUpload);
  },
  layer: async (order) => (await import("../../runner/sandbox/inside/build-layer.ts")).buildLayer(JSON.parse(order)),
  sandbox: async (blueprint) => (await import("../../runner/sandbox/inside/assemble.ts")).assemble(blueprint),
  agent: async () => (await import("../../runner/sandbox/inside/agent.ts")).serveAsAgent(),
  shell: async () => (await import("../../runner/shells/inside.ts")).serveAsShell(),
  sarif: async () => {
    const { serveAsReader } = await import("../results/reports/off-thread.ts");
    await serveAsReader((await import("../results/findings/sarif/read.ts")).readSarif);
  },
  relay: async () => (await import("../../runner/network/relay.ts")).serveAsRelay(),
};

export async function runInside([role = "", argument = ""]: string[]): Promise<void> {
  try {
    const play = Object.hasOwn(ROLES, role) ? ROLES[role] : undefined;
    if (!play) throw new Error('Only a runner uses "inside". Run reviewos --help to see the commands.');
    await play(argument);
  } catch (error) {
    console.error(`reviewos: ${messageOf(error)}`);
    process.exit(1);
  }
}
