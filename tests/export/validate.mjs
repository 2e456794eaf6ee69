// For each path on standard input, prints a line of JSON: the errors and warnings of the Khronos validator.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import validator from "gltf-validator";

const WARNING = 1;

for await (const path of createInterface({ input: process.stdin })) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(path)), { writeTimestamp: false });
  console.log(JSON.stringify(report.issues.messages.filter((message) => message.severity <= WARNING)));
}
