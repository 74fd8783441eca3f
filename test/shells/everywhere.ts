// What has to hold on every kind of machine. `scene` is from `runnerScene`, and `keys` lie over the job's.
import { expect } from "bun:test";
import { isRunning, uniqueSeconds } from "../isolation/support.ts";
import { until } from "../support/shell.ts";
import { carryOn, ci, inside, RUNS, TerminalUser } from "./support.ts";

const PROMPT = /[$#] /;

export async function opensShellsOnAKeptMachine(scene, keys = {}) {
  const { repository } = scene;
  const seconds = uniqueSeconds();
  const steps = [
    { run: `mkdir app; echo made > app/file; echo kept > ~/.marker; echo "EARLIER=set" >> "$GITHUB_ENV"` },
    { run: `sleep ${seconds} > /dev/null 2>&1 & exit 3`, "working-directory": "app", env: { OWN: "two words" } },
    { run: "true", if: "always()", env: { OWN: "later" } },
  ];
  const { number, state } = await scene.finish({ ...keys, steps });
  expect(state).toBe("failed");
  await until("the job's processes to end", () => !isRunning(seconds));

  const script = 'echo "$(cat file ~/.marker) $EARLIER $OWN $1"; cat; echo problem > /dev/stderr; exit 7';
  const one = await ci(repository, ["shell", number, "--", "sh", "-c", script, "sh", "a 'b'"], { input: "piped\n" });
  expect(one).toEqual({ stdout: "made\nkept set two words a 'b'\npiped\n", stderr: "problem\n", status: 7 });

  await using person = new TerminalUser(repository, [number]);
  await person.sees(PROMPT);
  await person.types("stty size; tty\r", /33 91\s+\/dev\/pts/);
  person.child.terminal.resize(120, 40);
  await person.types('until [ "$(stty size)" = "40 120" ]; do sleep 0.1; done; echo re""sized\r', /resized/);
  // It prints faster than anything reads, and Ctrl-C has to get through all the same.
  await person.types("yes flood\r", /(flood\s+){2000}/);
  await person.types("\x03", PROMPT);
  await person.types(`echo "status $?"; sleep ${seconds} &\r`, /status 130/);
  await person.types("exit 5\r");
  expect(await person.child.exited).toBe(5);
  await until("what the shell started to end", () => !isRunning(seconds));
  expect(await inside(repository, number, "cat file")).toEqual({ status: 0, output: "made\n", truncated: false });
}

export async function carriesOnFromTheFailedStep(scene, keys = {}) {
  const steps = [
    {
      id: "install",
      run: `echo "> installing"; echo x >> /tmp/${scene.label}; echo x >> installed; echo "v=1.2" >> "$GITHUB_OUTPUT"; echo "SET=yes" >> "$GITHUB_ENV"`,
    },
    { run: 'echo "> try $GITHUB_RUN_ATTEMPT [$LOST]"; echo "LOST=1" >> "$GITHUB_ENV"; test "$GITHUB_RUN_ATTEMPT" = 3' },
    {
      run: `echo "> $(cat installed /tmp/${scene.label} | wc -l) \${{ steps.install.outputs.v }} $SET"; rm /tmp/${scene.label}`,
    },
  ];
  const run = await scene.finish({ ...keys, steps });
  expect((await carryOn(scene.repository, run)).printed).toEqual(["try 2 []"]);
  const third = await carryOn(scene.repository, run);
  expect([third.state, third.printed], third.logs).toEqual(["succeeded", ["try 3 []", "2 1.2 yes"]]);
  expect(third.test.steps.map((step) => step.carried_from)).toEqual([null, run.job("test").id, null, null]);

  const left = await scene.finish({ ...keys, steps: [{ run: "sleep 600 > /dev/null 2>&1 &" }, { run: "false" }] });
  const refusal = scene.repository.post(`${RUNS}/rerun`, { number: left.number, from_failed_step: true });
  await expect(refusal).rejects.toThrow(/409 .* Earlier steps left "?\w+"? running.* Re-run the whole job/);
}
