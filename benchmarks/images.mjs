// Prints the best time, in seconds, that @wowserhq/format takes to decode each BLP named on the command line.
import { readFileSync } from "node:fs";
import { Blp, BLP_IMAGE_FORMAT } from "@wowserhq/format";

function best(path) {
  const data = new Uint8Array(readFileSync(path));
  let quickest = Infinity;
  for (const end = performance.now() + 400; performance.now() < end; ) {
    const start = performance.now();
    new Blp().load(data).getImage(0, BLP_IMAGE_FORMAT.IMAGE_ABGR8888);
    quickest = Math.min(quickest, performance.now() - start);
  }
  return quickest / 1000;
}

console.log(JSON.stringify(process.argv.slice(2).map(best)));
