import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveConsole } from "weir-ids";
import { launchChromium } from "./chromium.ts";
import { fillDemoStore } from "./console-demo.ts";

const folder = mkdtempSync(join(tmpdir(), "weir-screenshot-"));
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 950 } });
  const store = await fillDemoStore(join(folder, "weir.db"));
  const running = await serveConsole({ store: store.database.path, port: 0 });
  await page.goto(running.link);
  await page.locator(".incidents button", { hasText: "Web attack" }).first().click();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: "docs/console.png" });
  await running.close();
  store.close();
} finally {
  await browser.close();
  rmSync(folder, { recursive: true, force: true });
}
