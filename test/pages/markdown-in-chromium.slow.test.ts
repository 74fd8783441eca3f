import { expect, test } from "bun:test";
import { launchChromium, openTab } from "../support/chromium.ts";
import { Instance } from "../support/instance.ts";
import { script, workflow } from "../support/scene.ts";
import { lacks, PROJECT } from "../support/shell.ts";

const inChromium = test.skipIf(lacks("chromium"));

/** Another host, which notes what it is asked for. */
function imageHost() {
  const asked = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url, headers }) {
      asked.push([new URL(url).pathname, headers.get("referer")]);
      return new Response('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', {
        headers: { "content-type": "image/svg+xml" },
      });
    },
  });
  return { asked, host: server.url.host, [Symbol.asyncDispose]: () => server.stop(true) };
}

inChromium.each([
  ["by default, only a file", () => ({}), ["/file"]],
  ["with outside_images_in_files off, nothing", () => ({ outside_images_in_files: false }), []],
  [
    "from one of image_hosts, any text",
    (host) => ({ outside_images_in_files: false, image_hosts: [host] }),
    ["/file", "/comment"],
  ],
])("%s loads an outside image", async (_name, settings, paths) => {
  await using outside = imageHost();
  await using instance = await Instance.start(settings(outside.host));
  await using browser = await launchChromium();
  const repository = await instance.repository();
  await repository.push({ "README.md": `![badge](http://${outside.host}/file)` });
  await repository.post("/api/repos/issues", { title: "Look", body: `![badge](http://${outside.host}/comment)` });

  const tab = await openTab(browser, instance.admin);
  for (const page of ["", "/issues/1"]) {
    await tab.goto(repository.path + page);
    expect(await tab.locator(".markdown :is(img, a)").count()).toBe(1);
  }
  expect(outside.asked).toEqual(paths.map((path) => [path, null]));
});

inChromium("an address that was written for GitHub reaches its heading", async () => {
  await using instance = await Instance.start();
  await using browser = await launchChromium();
  const repository = await instance.repository();
  const filler = "Text\n\n".repeat(100);
  await repository.push({ "README.md": `${filler}## Größe ändern\n\n${filler}` });
  const tab = await openTab(browser, instance.admin);
  await tab.goto(`${repository.path}#größe-ändern`);
  expect((await tab.locator(".markdown h2").boundingBox()).y).toBeWithin(0, 100);
});

inChromium("what core.summary writes is drawn", async () => {
  await using instance = await Instance.start();
  await using browser = await launchChromium();
  instance.startRunner();
  const repository = await instance.repository();
  const program = `
    const { summary } = await import("${PROJECT}/node_modules/@actions/core/lib/core.js");
    summary.addHeading("Totals", 2).addTable([[{ data: "Suite", header: true }], ["unit"]]);
    await summary.addCodeBlock("let a", "js").addDetails("Slowest", "sum").write();`;
  const build = script(`BUN_BE_BUN=1 '${process.execPath}' -e '${program}'`);
  await repository.start(workflow({ build }));
  await repository.reaches(1);

  const tab = await openTab(browser, instance.admin);
  await tab.goto(`${repository.path}/run/1`);
  const drawn = tab.locator(".markdown").locator("h2, th, td, .hljs-keyword, summary");
  expect(await drawn.allTextContents()).toEqual(["Totals", "Suite", "unit", "let", "Slowest"]);
});
