// What the runner starts of itself in a job's sandbox, container or network.
import type { Command } from "commander";
import { messageOf, refuse } from "../common/refusal.ts";

export function define(program: Command): void {
  const inside = program.command("inside", { hidden: true });
  inside.command("layer <order>").action(async (order: string) => {
    (await import("../../runner/sandbox/inside/build-layer.ts")).buildLayer(JSON.parse(order));
  });
  inside.command("sandbox <blueprint>").action(async (blueprint: string) => {
    const { assemble } = await import("../../runner/sandbox/inside/assemble.ts");
    await assemble(blueprint).catch((error) => refuse("conflict", messageOf(error)));
  });
  inside.command("agent").action(async () => (await import("../../runner/sandbox/inside/agent.ts")).serveAsAgent());
  inside.command("relay").action(async () => (await import("../../runner/network/relay.ts")).serveAsRelay());
}
