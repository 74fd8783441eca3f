// The far side of an air gap: imports a file of actions into a new instance, runs a workflow, and prints how it went.
import { networkInterfaces } from "node:os";
import { Instance } from "../support/instance.ts";
import { REVIEWOS, sh } from "../support/shell.ts";

const [bundle, workflow] = process.argv.slice(2);
await using instance = await Instance.start();
await sh([...REVIEWOS, "actions", "import", bundle, "--data", instance.app.folder]);
instance.startRunner();
const { state, logs } = await (await instance.repository()).finish(workflow);
console.log(JSON.stringify({ interfaces: Object.keys(networkInterfaces()), state, logs }));
