// What the runner starts of itself in a job's sandbox, container or network.
import type { Command } from "commander";

export function define(program: Command): void {
  const inside = program.command("inside", { hidden: true });
  inside.command("sandbox").action(async () => (await import("../../runner/sandbox/agent.ts")).serveAsAgent());
  inside.command("relay").action(async () => (await import("../../runner/network/relay.ts")).serveAsRelay());
}
