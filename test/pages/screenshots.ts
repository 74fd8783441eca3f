// npm run screenshots: takes the README's two pictures again.

import { join } from "node:path";
import { checkedPull } from "../findings/checked-pull.ts";
import { launchChromium, openTab } from "../support/chromium.ts";
import { Instance } from "../support/instance.ts";
import { PROJECT } from "../support/shell.ts";
import { showcase } from "./showcase.ts";

// The jobs run Bun, and a runner leaves out what npm has put on the PATH.
process.env.PATH += `:${join(PROJECT, "node_modules/.bin")}`;

await using instance = await Instance.start();
await using browser = await launchChromium();
for (const [name, page, colorScheme] of [
  ["run", `${(await showcase(instance)).path}/run/3`, "dark"],
  ["diff", `${(await checkedPull(instance)).path}/pull/1/files`, "light"],
]) {
  const tab = await openTab(browser, instance.admin, { colorScheme, viewport: { width: 1280, height: 860 } });
  await tab.goto(page);
  await tab.screenshot({ path: join(PROJECT, `docs/images/${name}.png`) });
}
