export { checkImport } from "./check.ts";
export * from "./github.ts";
export { importOrganisation, listImportedRepositories } from "./organisation.ts";
