/** Records a fault that no caller is there to hear about. */
export function logFault(doing: string, error: unknown): void {
  console.error(`${new Date().toISOString()} error while ${doing}:`, error instanceof Error ? error.stack : error);
}
