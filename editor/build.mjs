// Builds the pages' scripts and style into the Python package, with the licences of what they hold.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../src/diarist/page/built";
const { metafile } = await build({
  entryPoints: {
    review: "src/review/main.tsx",
    app: "src/app/main.tsx",
    front: "src/front/main.tsx",
    style: "src/styles/index.css",
  },
  outdir,
  bundle: true,
  minify: true,
  metafile: true,
  target: "es2022",
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/([^/]+)/)?.[1] ?? []),
);
const licences = [...packages]
  .sort()
  .map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim()}\n`);
writeFileSync(`${outdir}/licences.txt`, licences.join("\n\n"));
