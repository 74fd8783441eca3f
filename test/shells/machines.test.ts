import { describe, test } from "bun:test";
import { runnerScene } from "../isolation/support.ts";
import { lacksSandbox } from "../support/sandbox.ts";
import { sharedInstance } from "../support/scene.ts";
import { carriesOnFromTheFailedStep, opensShellsOnAKeptMachine } from "./everywhere.ts";

const shared = sharedInstance();
const isSandboxLacking = await lacksSandbox();

// Containers, and a runner that is not root, are among the tests that run apart.
for (const isolation of ["host", "sandbox"]) {
  describe.skipIf(isolation === "sandbox" && isSandboxLacking)(`with ${isolation} isolation`, () => {
    test("a shell opens where the step failed, for one command or at a terminal", async () => {
      await opensShellsOnAKeptMachine(await runnerScene(shared.instance, { isolation }));
    });

    test("a re-run carries on from the failed step, again and again", async () => {
      await carriesOnFromTheFailedStep(await runnerScene(shared.instance, { isolation }));
    });
  });
}
