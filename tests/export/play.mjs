// For each job on standard input, plays a GLB in three.js in headless Chromium, and prints a line of JSON.
// The page's files are handed to the browser directly, so there is no server.
import { createInterface } from "node:readline";
import { join } from "node:path";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: ["--disable-quic", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
const page = await browser.newPage();
let model;
await page.route("**/*", (route) => {
  const { pathname } = new URL(route.request().url());
  return route.fulfill({ path: pathname === "/model.glb" ? model : join(import.meta.dirname, pathname) });
});
await page.goto("http://localhost/player.html");

for await (const line of createInterface({ input: process.stdin })) {
  const job = JSON.parse(line);
  model = job.path;
  console.log(JSON.stringify(await page.evaluate((job) => window.play(job), job)));
}
await browser.close();
