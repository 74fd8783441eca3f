import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { reviewos } from "../support/served.ts";
import { capture, writeFiles } from "../support/shell.ts";

const PROVIDER = { terraform: { required_providers: { reviewos: { source: "reviewos/reviewos" } } } };

/** A folder for real OpenTofu. It finds the provider in `home`, and its proxy leads nowhere, so it can ask no registry. */
export class Workspace {
  constructor({ instance, token }, home, env = {}) {
    this.folder = join(instance.root, instance.uniqueName("workspace"));
    const offline = { HTTPS_PROXY: "http://127.0.0.1:1", https_proxy: undefined, NO_PROXY: "", no_proxy: undefined };
    const unset = { TF_CLI_CONFIG_FILE: undefined, XDG_DATA_HOME: undefined, XDG_CONFIG_HOME: undefined };
    this.env = {
      ...offline,
      ...unset,
      HOME: home,
      REVIEWOS_URL: instance.url,
      REVIEWOS_TOKEN: token,
      TF_INPUT: "0",
      ...env,
    };
  }

  /** Resources by type and name, as in Terraform's JSON syntax. */
  declare(resource) {
    return this.write({ "main.tf.json": JSON.stringify({ ...PROVIDER, resource }) });
  }

  async write(files) {
    await writeFiles(this.folder, files);
    if (!existsSync(join(this.folder, ".terraform"))) await this.succeeds("init");
  }

  async tofu(command, ...words) {
    const { status, stdout, stderr } = await capture(["tofu", command, "-no-color", ...words], {
      cwd: this.folder,
      env: this.env,
    });
    return { status, output: stdout + stderr };
  }

  async succeeds(...words) {
    const { status, output } = await this.tofu(...words);
    if (status !== 0) throw new Error(output);
    return output;
  }

  /** What it said, on one line. */
  async fails(...words) {
    const { status, output } = await this.tofu(...words);
    if (status !== 1) throw new Error(`It ended with ${status}: ${output}`);
    return output.replace(/\s+/g, " ");
  }

  apply() {
    return this.succeeds("apply", "-auto-approve");
  }

  /** Such as "update reviewos_pool.one", in order. */
  async changes() {
    const lines = (await this.succeeds("plan", "-json"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const changes = lines.filter(({ type }) => type === "planned_change").map(({ change }) => change);
    return changes.map(({ action, resource }) => `${action} ${resource.addr}`).sort();
  }

  get stateText() {
    return readFileSync(join(this.folder, "terraform.tfstate"), "utf8");
  }

  /** Each resource's attributes, by its address. */
  get state() {
    const { resources } = JSON.parse(this.stateText);
    return Object.fromEntries(
      resources.map(({ type, name, instances }) => [`${type}.${name}`, instances[0].attributes]),
    );
  }
}

export const SETTINGS = { outbound_allow: ["127.0.0.1"] };

/** Also makes the organisation "guild". Returns the home folder that has the provider. */
export async function installProvider({ root, admin }) {
  const home = join(root, "home");
  await reviewos(["terraform", "install"], { env: { HOME: home } });
  await admin.post("/api/organisations", { organisation: "guild" });
  return home;
}
