// The script of the shell's page alone, because the terminal is larger than all the other scripts together.
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { ShellClient } from "../../src/protocol/shell-client.ts";

/** The server's own answer, as against a failure to reach it. */
class Refusal extends Error {}

const section = document.querySelector("#shell") as HTMLElement;
const button = section.querySelector("button") as HTMLButtonElement;
const status = section.querySelector("output") as HTMLOutputElement;
const frame = section.querySelector(".terminal-screen") as HTMLElement;

async function call<Reply>(name: string, input: object, keepalive = false): Promise<Reply> {
  const body = JSON.stringify({ csrf: section.dataset.csrf, input });
  const response = await fetch(`${location.pathname}?call=${name}`, { method: "POST", body, keepalive });
  if (response.status >= 502) throw new Error("The server cannot be reached.");
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply.error.message);
  return reply;
}

let terminal: Terminal | undefined;

function showTerminal(): Terminal {
  frame.hidden = false;
  const styles = getComputedStyle(frame);
  const theme = { background: styles.backgroundColor, foreground: styles.color };
  const shown = new Terminal({ theme, fontFamily: styles.fontFamily, fontSize: 13, scrollback: 10_000 });
  const fitter = new FitAddon();
  shown.loadAddon(fitter);
  shown.open(frame.firstElementChild as HTMLElement);
  // Tab belongs to the shell, so the keyboard needs another way out.
  shown.attachCustomKeyEventHandler(({ key, shiftKey }) => !(key === "Tab" && shiftKey));
  fitter.fit();
  new ResizeObserver(() => fitter.fit()).observe(frame);
  return shown;
}

async function converse(screen: Terminal): Promise<number> {
  const size = { columns: screen.cols, rows: screen.rows };
  const { shell } = await call<{ shell: string }>("open", { job: section.dataset.job, terminal: size });
  const client = new ShellClient({
    call: (route, fields) => call(route, { shell, ...fields }),
    isTemporary: (error) => !(error instanceof Refusal),
  });
  const close = (): unknown => call("close", { shell }, true);
  const listeners = [
    screen.onData((text) => client.type(new TextEncoder().encode(text))),
    screen.onBinary((text) => client.type(Uint8Array.from(text, (character) => character.charCodeAt(0)))),
    screen.onResize(({ cols, rows }) => client.resize(cols, rows)),
  ];
  addEventListener("pagehide", close);
  status.value = "The shell is open. Type exit to close it. Shift+Tab leaves the terminal.";
  screen.focus();
  try {
    return await client.follow((_, bytes) => new Promise<void>((written) => screen.write(bytes, written)));
  } finally {
    removeEventListener("pagehide", close);
    for (const listener of listeners) listener.dispose();
  }
}

button.addEventListener("click", async () => {
  button.disabled = true;
  terminal ??= showTerminal();
  status.value = await converse(terminal).then(
    (exitStatus) => `The shell has ended, with exit status ${exitStatus}.`,
    (error: Error) => error.message,
  );
  button.disabled = false;
  button.focus();
});
// Until now a click would have been lost, and on a slow link this script is long in coming.
button.disabled = false;
button.focus();
