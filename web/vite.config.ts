import { readFileSync } from "node:fs";
import { join } from "node:path";
import react from "@vitejs/plugin-react";
import type { Plugin, ProxyOptions } from "vite";
import { defineConfig } from "vitest/config";
import { limitFirstLoad } from "./first-load.ts";

/** `ANDON_HOME=… npm run dev` puts the live-reloading page in front of the server that runs from that home. */
function proxyToRunningServer(): Record<string, ProxyOptions> {
  if (!process.env.ANDON_HOME) return {};
  const { url, token } = JSON.parse(readFileSync(join(process.env.ANDON_HOME, "server.json"), "utf8"));
  const target = new URL(url).origin;
  const headers = { Origin: target, Authorization: `Bearer ${token}` };
  return { "/api": { target, headers, changeOrigin: true, ws: true } };
}

/** It must run before the bundle, and Vite would merge a module into that. */
function keepEarlyScriptApart(): Plugin {
  const [from, to] = ["src/live/early.js", "assets/early.js"];
  return {
    name: "keep-early-script-apart",
    apply: "build",
    buildStart() {
      this.emitFile({ type: "asset", fileName: to, source: readFileSync(new URL(from, import.meta.url)) });
    },
    transformIndexHtml: (html) => html.replace(from, to),
  };
}

export default defineConfig(({ command, mode }) => ({
  plugins: [react(), keepEarlyScriptApart(), limitFirstLoad()],
  server: { proxy: command === "serve" && mode === "development" ? proxyToRunningServer() : {} },
  build: {
    // The CSP takes fonts from the server only.
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    license: { fileName: "licenses.txt" },
    rolldownOptions: {
      // dist/ is committed. Fixed names, and libraries apart from our code, keep its diffs small.
      output: {
        entryFileNames: "assets/[name].js",
        chunkFileNames: "assets/[name].js",
        assetFileNames: "assets/[name][extname]",
        codeSplitting: {
          groups: [
            { name: "vendor", test: /node_modules/, tags: ["$initial"], priority: 4 },
            { name: "app", test: /src/, tags: ["$initial"], priority: 3 },
            // Or each dialog with an icon of its own would wait for Markdown.
            { name: "vendor-icons", test: /node_modules[\\/]lucide-react/, priority: 3 },
            { name: "vendor-palette", test: /node_modules[\\/]cmdk/, priority: 3 },
            { name: "vendor-terminal", test: /node_modules[\\/]@xterm/, priority: 3 },
            { name: "vendor-highlight", test: /node_modules[\\/](highlight\.js|lowlight)/, priority: 1 },
            { name: "vendor-detail", test: /node_modules[\\/](?!highlight\.js|lowlight)/, priority: 2 },
          ],
        },
      },
    },
  },
  test: { include: ["src/**/*.test.ts"] },
}));
