/** A key such as `remote.origin.url`, and its value. A key may come more than once. */
export type Setting = [key: string, value: string];

/** Settings as git's files hold them. Appending these starts no process, and puts no credential on a command line. */
export function configText(settings: Setting[]): string {
  let text = "";
  let lastHeading = "";
  for (const [key, value] of settings) {
    const [, section, subsection, name] = /^(\w+)(?:\.(.*))?\.(\w+)$/.exec(key) ?? [];
    const heading = subsection === undefined ? `[${section}]` : `[${section} "${escaped(subsection)}"]`;
    if (heading !== lastHeading) text += `${heading}\n`;
    // Quoted only where git would quote it, because some tools read these files without git.
    text += `\t${name} = ${/[#;]|^\s|\s$/.test(value) ? `"${escaped(value)}"` : escaped(value)}\n`;
    lastHeading = heading;
  }
  return text;
}

function escaped(text: string): string {
  return text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
}
