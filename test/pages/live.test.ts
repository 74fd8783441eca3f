import { expect, test } from "bun:test";
import { join } from "node:path";
import { launchChromium, openTab } from "../support/chromium.ts";
import { Instance } from "../support/instance.ts";
import { script, workflow } from "../support/scene.ts";
import { lacks } from "../support/shell.ts";

test.skipIf(lacks("chromium"))("a run's page opens a gate, then follows the run to its failure", async () => {
  await using instance = await Instance.start();
  await using browser = await launchChromium();
  instance.startRunner();
  const repository = await instance.repository();
  const go = join(instance.root, "go");
  const steps = `echo start$((1))ed; until test -e ${go}; do sleep 0.02; done; echo bro$((2))ken; exit 1`;
  await repository.start(workflow({ gate: { reviewos: { block: "Ship?" } }, ship: script(steps, { needs: "gate" }) }));

  const tab = await openTab(browser, instance.admin);
  await tab.goto(`${repository.path}/run/1`);
  await tab.getByRole("button", { name: "Open the gate" }).click();
  await tab.getByText("start1ed").waitFor();
  await tab.evaluate(() => Object.assign(window, { wasNotReloaded: true }));
  await Bun.write(go, "");
  await tab.locator(".excerpt").getByText("bro2ken").waitFor();
  expect([await tab.title(), await tab.evaluate("wasNotReloaded")]).toEqual([expect.stringContaining("failed"), true]);
});
