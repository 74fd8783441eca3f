// A job's log in Chromium: as it grows, and when it is very long.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { launchChromium, openTab } from "../support/chromium.ts";
import { numberedLines, ScriptedJob } from "../support/live.ts";
import { job, scene, sharedInstance, workflow } from "../support/scene.ts";
import { lacks, until } from "../support/shell.ts";

describe.skipIf(lacks("chromium"))("the log viewer", () => {
  const shared = sharedInstance();
  const faults = [];
  let browser;
  let tab;
  beforeAll(async () => {
    browser = await launchChromium();
    tab = await openTab(browser, shared.instance.admin);
    tab.on("pageerror", (error) => faults.push(error.message));
    tab.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
  });
  afterAll(() => browser.close());

  async function running(name = "build") {
    const { repository, runner } = await scene(shared);
    await repository.start(workflow({ build: job({ name }) }));
    const build = await ScriptedJob.claim(runner);
    await build.step(1, "running");
    return { repository, runner, build, open: () => tab.goto(`${repository.path}/run/1`) };
  }

  const press = (name, options) => tab.getByRole("button", { name, exact: true }).click(options);
  const topOf = (selector) => tab.locator(selector).evaluate((element) => element.getBoundingClientRect().top);
  const comesIntoView = (selector) => {
    return tab.waitForFunction((wanted) => {
      const element = document.querySelector(wanted);
      const { top, bottom } = element?.getBoundingClientRect() ?? {};
      return element?.checkVisibility() && top >= 0 && bottom <= innerHeight;
    }, selector);
  };
  const numbersShown = () =>
    tab.locator("#log .line").evaluateAll((lines) => lines.map(({ id }) => Number(id.slice(1))));

  test("follows the end, pauses, and stays where the reader has scrolled to", async () => {
    const { build, open } = await running();
    await open();
    await build.print(1, numberedLines(1, 200));
    await comesIntoView("#L200");

    await press("Pause");
    const before = await topOf("#L200");
    await build.print(1, numberedLines(201, 300));
    await tab.locator("#L300").waitFor();
    expect(await topOf("#L200")).toBe(before);
    await press("Follow");
    await comesIntoView("#L300");

    await tab.evaluate(() => document.getElementById("L100").scrollIntoView({ block: "center" }));
    await tab.getByRole("button", { name: "Follow" }).waitFor();
    const reading = await topOf("#L100");
    await build.print(1, ["error", "it broke"]);
    await build.step(1, "failed", { summary: "# A tall summary\n\nabove\n\nthe log" });
    await build.step(2, "succeeded");
    await build.finish("failed");
    await tab.locator(".excerpt").getByText("it broke").waitFor();
    expect(Math.abs((await topOf("#L100")) - reading)).toBeLessThan(1.5);
    expect(await numbersShown()).toEqual(Array.from({ length: 301 }, (_, index) => index + 1));
  });

  test("keeps the step and the group that are being read open, and its clocks ticking", async () => {
    const { build, open } = await running();
    await open();
    await build.print(1, ["group", "Installing"], "inside");
    await tab.getByText("inside").waitFor();
    const clock = tab.locator("#step-1 .elapsed");
    const first = await clock.textContent();
    await until("a tick", async () => (await clock.textContent()) !== first);

    await build.print(1, "also inside", ["endgroup", ""], "outside");
    await build.step(1, "succeeded");
    await build.step(2, "running");
    await build.print(2, "next step");
    await tab.getByText("next step").waitFor();
    const visible = () => tab.locator("#step-1 .line:visible > span").allTextContents();
    expect(await visible()).toEqual(["inside", "also inside", "outside"]);
    await tab.getByText("Installing").click();
    await until("the fold", async () => (await visible()).length === 1);
    await tab.getByText("Installing").click();
    await until("the unfolding", async () => (await visible()).length === 3);
  });

  test("has every line once after the server has restarted under it", async () => {
    const { build, open } = await running();
    await build.print(1, numberedLines(1, 5));
    await open();
    await build.print(1, numberedLines(6, 10));
    await tab.locator("#L10").waitFor();
    await tab.context().setOffline(true);
    await shared.instance.restart();
    await build.print(1, numberedLines(11, 20));
    await tab.getByText("Trying again").waitFor();
    await tab.context().setOffline(false);
    await tab.locator("#L20").waitFor();
    await build.print(1, "line 21");
    await tab.locator("#L21").waitFor();
    expect(await numbersShown()).toEqual(Array.from({ length: 21 }, (_, index) => index + 1));
    expect(await tab.getByText("Trying again").count()).toBe(0);
  });

  test("shows 256 and true colours, which carry across lines and updates but not steps", async () => {
    const { build, open } = await running();
    await build.print(1, "\u001b[38;5;208morange\u001b[m plain", "\u001b[38;2;10;200;30;48;5;17mgreen");
    await open();
    await build.print(1, "still green");
    await build.step(2, "running");
    await build.print(2, "fresh");
    const styleOf = (text) => {
      return tab.getByText(text, { exact: true }).evaluate((element) => {
        const { color, backgroundColor } = getComputedStyle(element);
        return [color, backgroundColor];
      });
    };
    expect((await styleOf("orange"))[0]).toBe("rgb(255, 135, 0)");
    expect(await styleOf("still green")).toEqual(["rgb(10, 200, 30)", "rgb(0, 0, 95)"]);
    expect(await styleOf("fresh")).toEqual(await styleOf("orange plain"));
  });

  test("links to a range, which shows the same lines after a re-run, and downloads under the job's name", async () => {
    const { repository, runner, build, open } = await running("unit / tests (22)");
    await build.print(1, numberedLines(1, 100));
    await build.step(1, "succeeded");
    await build.finish();
    await open();
    await tab.getByText("Step 1").click();
    await tab.locator("#L60 > a").click();
    await tab.locator("#L62 > a").click({ modifiers: ["Shift"] });
    const link = tab.url();
    expect(link).toEndWith(`/run/1?attempt=1&job=${build.id}&line=60#L60-L62`);

    await repository.post("/api/repos/workflow-runs/rerun", { number: 1, scope: "all" });
    await (await ScriptedJob.claim(runner)).print(1, "something else");
    await tab.goto("about:blank");
    await tab.goto(link);
    await comesIntoView("#L60");
    expect(await tab.locator(".chosen > span").allTextContents()).toEqual(["line 60", "line 61", "line 62"]);
    const [download] = await Promise.all([tab.waitForEvent("download"), tab.getByText("Raw log").click()]);
    expect(download.suggestedFilename()).toBe(`${repository.name}-run-1-unit-tests-22.log`);
  });

  test("scrolls and finds through a million lines, holding few of them, also at full screen", async () => {
    const { build, open } = await running();
    for (let first = 1; first < 1_000_000; first += 20_000) await build.print(1, numberedLines(first, first + 19_999));
    await open();
    await press("Follow");
    await comesIntoView("#L1000000");
    for (const share of [0.25, 0.75, 0.5]) {
      await tab.evaluate((wanted) => scrollTo(0, document.body.scrollHeight * wanted), share);
      const middle = await tab.waitForFunction(() => document.elementFromPoint(800, 400).closest(".line")?.textContent);
      expect(Number(/line (\d+?)\d\d:/.exec(await middle.jsonValue())[1]) / 1e6).toBeCloseTo(share, 1);
    }

    await press("Full screen");
    expect(await tab.locator(".run-heading").isVisible()).toBe(false);
    await tab.getByLabel("Find in this log").fill("LINE 77777");
    for (const [button, line, place] of [
      ["Next match", 77_777, "1 of 11"],
      ["Next match", 777_770, "2 of 11"],
      ["Previous match", 77_777, "1 of 11"],
      ["Previous match", 777_779, "11 of 11"],
    ]) {
      await press(button);
      await tab.getByText(place, { exact: true }).waitFor();
      await comesIntoView(`#L${line}`);
      expect(await tab.evaluate(() => String([...CSS.highlights.get("current-match")][0]))).toBe("line 77777");
    }
    await press("Exit full screen");
    await comesIntoView("#L777779");
    expect((await numbersShown()).length).toBeLessThan(7000);
  });

  test("puts a failure before the list of jobs on a phone", async () => {
    const { build, open } = await running();
    await build.print(1, ["error", "it broke"]);
    await build.step(1, "failed");
    await build.finish("failed");
    await tab.setViewportSize({ width: 390, height: 844 });
    await open();
    await comesIntoView(".excerpt");
    expect(await topOf(".excerpt")).toBeLessThan(await topOf(".job-rail"));
  });

  test("raises no error in any of this", () => expect(faults).toEqual([]));
});
