import { describeIds } from "../../src/cli/terraform/ids.ts";
import { PROVIDER_ATTRIBUTES } from "../../src/cli/terraform/provider.ts";
import { RESOURCES } from "../../src/cli/terraform/resources/all.ts";

function standingOf({ isRequired, computed, default: usual }) {
  if (isRequired) return "Required";
  if (computed) return "Read-only";
  return usual === undefined ? "" : `\`${JSON.stringify(usual)}\``;
}

function tableOf(attributes) {
  const rows = Object.entries(attributes).map(([name, attribute]) => {
    const { type, description, replaces, isSensitive } = attribute;
    const notes = [description, replaces && "Changing it replaces the resource.", isSensitive && "Sensitive."];
    return `| \`${name}\` | ${type} | ${standingOf(attribute)} | ${notes.filter(Boolean).join(" ")} |`;
  });
  return ["| Attribute | Type | Default | Meaning |", "| --- | --- | --- | --- |", ...rows].join("\n");
}

function sectionOf([type, { description, scopes, ids, attributes }]) {
  const forms = describeIds(ids).map((form) => `\`${form}\``);
  const usage = `The token needs ${scopes}. Import it as ${forms.join(" or ")}.`;
  return [`## ${type}`, `${description}\n${usage}`, tableOf(attributes)].join("\n\n");
}

export function terraformPage() {
  const introduction =
    "The [guide](terraform.md) has a whole example. This page is written from the provider's own schemas.";
  const sections = Object.entries(RESOURCES).map(sectionOf);
  return `${["# Terraform resources", introduction, "## The provider", tableOf(PROVIDER_ATTRIBUTES), ...sections].join("\n\n")}\n`;
}
