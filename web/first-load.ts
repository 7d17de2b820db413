import { gzipSync } from "node:zlib";
import type { Plugin, Rolldown } from "vite";

const LIMIT_BYTES = 250_000;
/** A card with a command on it uses both. */
const FONTS = ["assets/inter.woff2", "assets/jetbrains-mono.woff2"];

function contentOf(bundle: Rolldown.OutputBundle, name: string) {
  const file = bundle[name];
  if (!file) throw new Error(`${name} is no longer in the bundle.`);
  return file.type === "chunk" ? file.code : file.source;
}

function sizeOfFirstLoad(bundle: Rolldown.OutputBundle): number {
  // The page names each script that it needs at once, also those that another imports.
  const named = String(contentOf(bundle, "index.html")).match(/assets\/[^"]+/g) ?? [];
  const names = new Set(["index.html", ...named, ...FONTS]);
  return [...names].reduce((sum, name) => sum + gzipSync(contentOf(bundle, name)).length, 0);
}

/** Fails the build if what the board needs to be drawn is too large when compressed. */
export function limitFirstLoad(): Plugin {
  return {
    name: "limit-first-load",
    writeBundle(_, bundle) {
      const bytes = sizeOfFirstLoad(bundle);
      const report = `The first load has ${bytes} bytes with gzip, and may have ${LIMIT_BYTES}.`;
      if (bytes > LIMIT_BYTES) this.error(`${report} Leave something out of it with lazy().`);
      this.info(report);
    },
  };
}
