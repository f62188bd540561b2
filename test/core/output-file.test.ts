import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { replaceFile } from "../../src/core/output-file.ts";
import { ROOT, scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const WRITE_AND_DIE = `
  import { writeFileSync } from "node:fs";
  import { setTimeout } from "node:timers/promises";
  import { replaceFile } from "./src/core/output-file.ts";
  await replaceFile(process.argv[1], async (draft) => {
    writeFileSync(draft, "half");
    process.kill(process.pid, process.argv[2]);
    await setTimeout(60_000);
  });`;

test.each(["SIGINT", "SIGHUP"])("%s with no handler still ends the process, and leaves no draft", (signal) => {
  mkdirSync(scratch(signal));
  const args = ["--import", "tsx", "--input-type=module", "-e", WRITE_AND_DIE, scratch(signal, "out.csv"), signal];
  expect(spawnSync(process.execPath, args, { cwd: ROOT }).signal).toBe(signal);
  expect(readdirSync(scratch(signal))).toEqual([]);
});

test("the draft of a private file is private while it is written", async () => {
  writeFileSync(scratch("private.csv"), "old", { mode: 0o600 });
  const mode = await replaceFile(scratch("private.csv"), async (draft) => {
    writeFileSync(draft, "new");
    return statSync(draft).mode;
  });
  expect(mode & 0o777).toBe(0o600);
});
