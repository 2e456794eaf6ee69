// Prints the best time, in seconds, that @wowserhq/format takes to read and load each pair of .m2 and .skin files.
import { readFileSync } from "node:fs";
import { M2Model, M2SkinProfile } from "@wowserhq/format";

const read = (path) => new Uint8Array(readFileSync(path));

function best([model, skin]) {
  let quickest = Infinity;
  for (let runs = 0, end = performance.now() + 600; runs < 3 || performance.now() < end; runs++) {
    const start = performance.now();
    new M2SkinProfile(new M2Model().load(read(model))).load(read(skin));
    quickest = Math.min(quickest, performance.now() - start);
  }
  return quickest / 1000;
}

console.log(JSON.stringify(JSON.parse(process.argv[2]).map(best)));
