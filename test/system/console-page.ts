import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/chromium.ts";
import { serve } from "../support/console.ts";
import { scratchFolder } from "../support/weir.ts";

export const scratch = scratchFolder();
const browser = await launchChromium();
afterAll(() => browser.close());

/** A new console and a page on it. Whatever the page throws, is refused by its policy or asks of others fails the test. */
export async function open(name, options = {}) {
  const server = await serve(["--store", scratch(name)]);
  const page = await browser.newPage(options);
  page.setDefaultTimeout(90_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => {
    if (
      !request
        .url()
        .replace(/^blob:/, "")
        .startsWith(server.address) ||
      request.url().endsWith("/injected")
    )
      faults.push(request.url());
  });
  onTestFinished(async () => {
    await page.close();
    server.child.kill("SIGKILL");
    expect(faults).toEqual([]);
  });
  await page.goto(server.link);
  return { page, server };
}

/** Drops files or folders on the page, as a file manager would. */
export async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }
}
