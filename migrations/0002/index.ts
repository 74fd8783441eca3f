/** The second format: what changed, in a file for each subject. */
export const SECOND_FORMAT: string = ["SELECT 1;"].join("\n");
