export { checkImport } from "./check.ts";
export { importAsset, importLfsObject, importPack, importRecords, importRefs, startImport } from "./github.ts";
