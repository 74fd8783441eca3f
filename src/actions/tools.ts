// Tool-cache entries that were imported, for runners that cannot download their own.

import { refuse } from "../common/refusal.ts";
import type { OfferedTool } from "../protocol/toolkit.ts";
import type { App } from "../store/app.ts";
import { openBlob, storeBlob } from "../store/blobs.ts";
import type { Content } from "../store/content.ts";
import type { Db } from "../store/database.ts";

export function listTools(db: Db): OfferedTool[] {
  return db.all("SELECT name, version, platform, arch FROM tools ORDER BY name, version");
}

/** The tool's folder, as a gzipped tar. */
export function openTool(app: App, tool: OfferedTool): Content {
  const sql = `SELECT sha256 FROM tools
               WHERE name = $name AND version = $version AND platform = $platform AND arch = $arch`;
  const [sha256] = app.db.column<string>(sql, tool);
  return openBlob(app, sha256 ?? refuse("not_found", `This instance does not hold ${tool.name} ${tool.version}.`));
}

export async function saveTool(app: App, tool: OfferedTool, archive: Blob): Promise<void> {
  const { sha256 } = await storeBlob(app, archive.stream());
  app.db.run(
    "REPLACE INTO tools (name, version, platform, arch, sha256) VALUES ($name, $version, $platform, $arch, $sha256)",
    { ...tool, sha256 },
  );
}
