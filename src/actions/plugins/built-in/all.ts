// The plugins that come with reviewos. Each has one hook, in the script beside this file.
import { refuse } from "../../../common/refusal.ts";
import { quote, suggest } from "../../../common/words.ts";
import type { PluginFiles } from "../../../protocol/plugins.ts";
import certificates from "./certificates.sh" with { type: "text" };
import proxy from "./proxy.sh" with { type: "text" };
import registryLogin from "./registry-login.sh" with { type: "text" };
import testReports from "./test-reports.sh" with { type: "text" };

const BUILT_IN: Record<string, { hook: string; script: string; parameters: object }> = {
  certificates: {
    hook: "environment",
    script: certificates,
    parameters: { pem: { required: true } },
  },
  proxy: {
    hook: "environment",
    script: proxy,
    parameters: { url: { required: true }, bypass: { type: "list" } },
  },
  "registry-login": {
    hook: "environment",
    script: registryLogin,
    parameters: {
      registry: { default: "docker.io" },
      username: { required: true },
      password: { type: "secret", required: true },
    },
  },
  "test-reports": {
    hook: "post-command",
    script: testReports,
    parameters: { files: { type: "list" }, suite: {} },
  },
};

export function builtInFiles(name: string): PluginFiles {
  const plugin = Object.hasOwn(BUILT_IN, name) ? BUILT_IN[name] : undefined;
  if (!plugin) {
    refuse("not_found", `No plugin named ${quote(name)} is built in. ${suggest(name, Object.keys(BUILT_IN))}`);
  }
  const { hook, script, parameters } = plugin;
  const file = (text: string): PluginFiles[string] => ({
    content: Buffer.from(text).toString("base64"),
    isExecutable: false,
  });
  return { "plugin.yml": file(JSON.stringify({ name, hooks: [hook], parameters })), [`hooks/${hook}`]: file(script) };
}
