// `npm run keep:data` and `npm run keep:surface`: write again what is kept of this version.
import { join } from "node:path";
import { version } from "../../package.json";
import { PROJECT, scratchFolder } from "../support/shell.ts";
import { liveIn, serveSite } from "./lived-in.ts";
import { describeSurface, writeSurface } from "./surface.ts";

const kept = (name) => join(PROJECT, "fixtures/releases", version, name);

if (process.argv[2] === "surface") await Bun.write(kept("surface.tsv"), writeSurface(await describeSurface()));
else {
  await using folder = await scratchFolder();
  await using site = await serveSite(folder.path, undefined, { REVIEWOS_ARTIFACT_RETENTION_DAYS: "36500" });
  await liveIn(site);
  const backup = join(folder.path, "data.tar");
  await site.admin("backup", backup);
  await Bun.write(kept("data.tar.zst"), Bun.zstdCompressSync(await Bun.file(backup).bytes(), { level: 19 }));
  await Bun.write(kept("token.txt"), site.caller.token);
}
