import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { storedFile, storedModel } from "../model/stored/format-1.ts";
import { kddRows, writeLines } from "../studies/data-sets.ts";
import { ROOT, scratchFolder, WEIR, weir } from "../support/weir.ts";
import { cappedNode } from "./caps.ts";

const scratch = scratchFolder();
const [CAPTURE, TABLE, MODEL] = [join(ROOT, "samples/office.pcap.gz"), storedFile("rows.csv"), scratch("forest.weir")];
const BEFORE = "the result of an earlier run";
writeFileSync(MODEL, storedModel("forest"));
writeFileSync(scratch("junk"), Buffer.alloc(100));

/** Each command that writes a file: the file's name, a sound input, and the arguments with "IN" for the input. */
const COMMANDS = [
  ["flows", "rows.csv", CAPTURE, ["IN", "-o"]],
  ["flows", "rows.parquet", CAPTURE, ["IN", "-o"]],
  ["calibrate", "site.weir", CAPTURE, ["IN", "-o"]],
  ["train", "model.weir", TABLE, ["IN", "-o"]],
  ["predict", "labels.csv", TABLE, [MODEL, "IN", "--probabilities", "-o"]],
  ["export", "model.onnx", MODEL, ["IN", "-o"]],
  ["evaluate", "report.html", TABLE, [MODEL, "IN", "--report"]],
  ["compare", "report.html", TABLE, ["IN", "--learners", "knn", "--report"]],
];

function existingFile(name) {
  const path = join(mkdtempSync(scratch("out-")), name);
  writeFileSync(path, BEFORE);
  return path;
}

function expectAsItWas(output) {
  expect(readFileSync(output, "latin1").slice(0, 100)).toBe(BEFORE);
}

function expectAsItWasAndAlone(output) {
  expectAsItWas(output);
  expect(readdirSync(dirname(output))).toHaveLength(1);
}

/** A cap on the size of files fails a write part of the way through, as a full disk does, and needs no root. */
function expectKeptWhenDiskFills(args, output) {
  const run = spawnSync(...cappedNode({ f: 1 }, [WEIR, ...args]), { encoding: "utf8" });
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining(`cannot write ${output}`) });
  expectAsItWasAndAlone(output);
}

describe.each(COMMANDS)("%s leaves an existing %s as it was", (command, name, sound, pattern) => {
  const argsFor = (input, output) => [command, ...pattern.with(pattern.indexOf("IN"), input), output];

  test("when its input is refused", () => {
    const output = existingFile(name);
    expect(weir(argsFor(scratch("junk"), output)).status).toBe(2);
    expectAsItWasAndAlone(output);
  });

  test("when the disk fills", () => {
    const output = existingFile(name);
    expectKeptWhenDiskFills(argsFor(sound, output), output);
  });

  test.each(["SIGINT", "SIGTERM", "SIGKILL"])("on %s", async (signal) => {
    const [output, pipe] = [existingFile(name), join(mkdtempSync(scratch("in-")), "pipe")];
    execFileSync("mkfifo", [pipe]);
    const child = spawn(process.execPath, [WEIR, ...argsFor(pipe, output)], { stdio: "ignore" });
    const ended = once(child, "exit");
    onTestFinished(() => child.kill("SIGKILL"));
    // This waits until the command reads, and the command cannot finish before the pipe is closed.
    const writer = await open(pipe, "w");
    await writer.write(readFileSync(sound));
    child.kill(signal);
    await writer.close();
    expect(await ended).toEqual(
      expect.toBeOneOf([
        [null, signal],
        [130, null],
      ]),
    );
    // A killed process cannot remove its draft.
    (signal === "SIGKILL" ? expectAsItWas : expectAsItWasAndAlone)(output);
  });
});

test("study leaves an existing report as it was when the disk fills", () => {
  const output = existingFile("report.html");
  writeLines(scratch("data/kddcup.data_10_percent"), kddRows(200, 1, "."));
  expectKeptWhenDiskFills(["study", "fisher-fcbf", "--quick", "--data", scratch("data"), "--report", output], output);
});
