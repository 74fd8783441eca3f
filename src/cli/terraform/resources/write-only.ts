// A secret is given in one of two ways: as an attribute that the state holds, or as one that it does not.
import { refuse } from "../../../common/refusal.ts";
import type { Attribute, Values } from "../resource.ts";

export function writeOnlyTwin(name: string): Attribute & { type: "string" } {
  const description = `In place of \`${name}\`, so that neither plan nor state holds it. It needs Terraform or OpenTofu 1.11.`;
  return { type: "string", isSensitive: true, isWriteOnly: true, description };
}

export function versionOfTwin(name: string): Attribute & { type: "number" } {
  return {
    type: "number",
    description: `Goes with \`${name}_wo\`, whose changes Terraform cannot see. Raise it to send a new value.`,
  };
}

export function checkTwins(config: Values, name: string): void {
  const [plain, hidden, version] = ["", "_wo", "_wo_version"].map((ending) => config[name + ending] !== null);
  if (plain && hidden) refuse("invalid", `Give ${name} or ${name}_wo, and not both.`);
  if (hidden !== version) refuse("invalid", `${name}_wo and ${name}_wo_version go together. Start the version at 1.`);
}
