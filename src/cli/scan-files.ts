export function scanFiles(glob: Bun.Glob): string[] {
  try {
    return [...glob.scanSync()];
  } catch (error) {
    // The folder of an absolute pattern is often made by the tests.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}
