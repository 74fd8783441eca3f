export * from "./authors.ts";
export { checkImport } from "./check.ts";
export * from "./files.ts";
export { importOrganisation, listImportedRepositories } from "./organisation.ts";
export * from "./repository.ts";
