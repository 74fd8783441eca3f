import { chromium } from "playwright-core";
import { createSignInLink } from "../../src/accounts/sessions.ts";

const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

export function launchChromium() {
  // Nothing but loopback resolves, so a page that needed an outside asset would show it.
  const args = [
    ...OFFLINE,
    "--disable-gpu",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  // The same engine without a browser's windows, which cost more to draw than our pages do.
  return chromium.launch({ executablePath: Bun.which("chromium-headless-shell") ?? Bun.which("chromium"), args });
}

/** A tab signed in as the caller. `options` is Playwright's, such as `colorScheme` or `javaScriptEnabled`. */
export async function openTab(browser, { instance, account }, options = {}) {
  const context = await browser.newContext({
    baseURL: instance.url,
    viewport: { width: 1280, height: 800 },
    ...options,
  });
  const tab = await context.newPage();
  if (account) await tab.goto(createSignInLink(instance.app, account));
  return tab;
}
