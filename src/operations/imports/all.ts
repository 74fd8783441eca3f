export { checkImport } from "./check.ts";
export * from "./github.ts";
export { importOrganisation } from "./organisation.ts";
