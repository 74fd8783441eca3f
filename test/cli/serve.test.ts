import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { DATABASE_FILE } from "../../src/store/app.ts";
import { Db } from "../../src/store/database.ts";
import { reviewos, serve } from "../support/served.ts";
import { lacks, scratchFolder, sh, writeFiles } from "../support/shell.ts";

describe.concurrent("serve", () => {
  test("runs nothing unless asked, and welcomes only once", async () => {
    await using root = await scratchFolder();
    for (const isFirst of [true, false]) {
      await using server = await serve(root.path);
      await server.prints(/runs no jobs itself/);
      expect(server.output.includes("git push")).toBe(isFirst);
    }
  });

  test("keeps other users out of its files, in a folder that was made open to them", async () => {
    await using root = await scratchFolder();
    await sh(["mkdir", "--mode=755", join(root.path, "data")]);
    await using server = await serve(root.path);
    await server.prints(/runs no jobs itself/);
    const open = await sh([
      "find",
      server.data,
      "-mindepth",
      "1",
      "-maxdepth",
      "1",
      "-perm",
      "/o=r",
      "-printf",
      "%f\\n",
    ]);
    expect(open.split("\n").filter((name) => !name.startsWith("server."))).toEqual([]);
  });

  test("has sign-in links lead to the address that its flags gave it", async () => {
    await using root = await scratchFolder();
    await using server = await serve(root.path);
    await server.prints(/runs no jobs itself/);
    expect(await server.admin("sign-in-link", "admin")).toStartWith(`${server.url}/sign-in/`);
  });

  test.each([
    ["an unknown key", "lease_second = 5", ['"lease_second"', 'Did you mean "lease_seconds"']],
    ["a bad value", "lease_seconds = 0", ["lease_seconds"]],
    ["bad TOML", "listen = ", ["not valid"]],
  ])("refuses %s in reviewos.toml", async (_name, text, mentions) => {
    await using root = await scratchFolder();
    await writeFiles(root.path, { "reviewos.toml": text });
    const { status, stderr } = await reviewos(["serve", "--data", root.path]);
    expect(status).toBe(2);
    for (const mention of [...mentions, "reviewos.toml"]) expect(stderr).toContain(mention);
  });

  test.each([
    [["--url", "https://flag.example"], { REVIEWOS_URL: "https://variable.example" }, "https://flag.example"],
    [[], { REVIEWOS_URL: "https://variable.example" }, "https://variable.example"],
    [[], {}, "https://file.example"],
  ])("with %j and %j over a file from Windows, serves %s", async (flags, env, want) => {
    await using root = await scratchFolder();
    await writeFiles(root.path, { "data/reviewos.toml": '\ufeffurl = "https://file.example"\r\n' });
    await using server = await serve(root.path, flags, env);
    expect(server.url).toBe(want);
  });

  test("its own runner takes its capacity from runner.toml", async () => {
    await using root = await scratchFolder();
    await writeFiles(root.path, { "data/runner.toml": "capacity = 77" });
    await using server = await serve(root.path, ["--runner"]);
    await server.prints(/is connected/);
    using db = new Db(join(server.data, DATABASE_FILE));
    expect(db.column("SELECT profile ->> 'capacity' FROM runners")).toEqual([77]);
  });

  test("a runner's --token wins over REVIEWOS_DATA", async () => {
    await using root = await scratchFolder();
    await using server = await serve(root.path);
    const flags = ["--url", server.url, "--token", await server.admin("create-runner", "own"), "--idle-timeout", "0.1"];
    const env = { REVIEWOS_DATA: join(root.path, "another"), XDG_CACHE_HOME: root.path };
    expect((await reviewos(["runner", ...flags], { env })).stdout).toContain("Runner own is connected");
  });

  test("a runner does not start without the settings file that it was given", async () => {
    await using root = await scratchFolder();
    await using server = await serve(root.path);
    const flags = ["--url", server.url, "--data", server.data, "--idle-timeout", "0.1", "--config", "runer.toml"];
    const { status, stderr } = await reviewos(["runner", ...flags], { env: { XDG_CACHE_HOME: root.path } });
    expect([status, stderr]).toEqual([2, "reviewos: The settings file runer.toml does not exist.\n"]);
  });

  test.skipIf(lacks("openssl"))("serves TLS, and its own runner trusts the certificate", async () => {
    await using root = await scratchFolder();
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    await sh(["openssl", ...request.split(" "), "-keyout", "key.pem", "-out", "cert.pem"], { cwd: root.path });
    await using server = await serve(root.path, ["--tls-certificate", "cert.pem", "--tls-key", "key.pem", "--runner"]);
    const ca = Bun.file(join(root.path, "cert.pem"));
    expect((await fetch(`${server.url}/healthz`, { tls: { ca } })).status).toBe(200);
    expect(await server.prints(/is connected to (\w+)/)).toBe("https");
  });
});
