import { mkdirSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { expandInputs } from "../../src/core/expand-inputs.ts";
import { DamagedInputError } from "../../src/core/gunzip.ts";
import { openInput, peekInput, readInput } from "../../src/core/input.ts";
import { Random } from "../../src/core/random.ts";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const random = new Random(1);
const content = Buffer.from(Uint8Array.from({ length: 900_000 }, () => random.below(16)));

function stored(name, bytes) {
  writeFileSync(scratch(name), bytes);
  return scratch(name);
}

test.each([
  ["plain", content],
  ["gzipped", gzipSync(content)],
  ["joined", Buffer.concat([gzipSync(content.subarray(0, 9)), gzipSync(content.subarray(9))])],
  ["zero-padded", Buffer.concat([gzipSync(content), Buffer.alloc(400_000)])],
])("a %s file gives its content, whatever its name", async (name, bytes) => {
  const path = stored(name, bytes);
  expect((await peekInput(path, 20)).subarray(0, 20)).toEqual(content.subarray(0, 20));
  expect((await readInput(path)).equals(content)).toBe(true);
});

test("a cut-off gzip file gives what it holds, then says so", async () => {
  const input = await openInput(stored("cut", gzipSync(content).subarray(0, -100)));
  let length = 0;
  const read = async () => {
    for await (const chunk of input.chunks()) length += chunk.length;
  };
  await expect(read()).rejects.toThrow(DamagedInputError);
  expect(length).toBeGreaterThan(content.length - 1000);
});

test("damage inside a gzip file is reported", async () => {
  await expect(readInput(stored("damaged", gzipSync(content).fill(255, 10, 90)))).rejects.toThrow(/damaged/);
});

test("a folder expands in natural order, without hidden files", async () => {
  mkdirSync(scratch("folder/sub"), { recursive: true });
  const [ten, two, inner] = ["part10", "part2", "sub/a", ".hidden"].map((name) => stored(`folder/${name}`, ""));
  expect(await expandInputs([scratch("folder")])).toEqual([two, ten, inner]);
});

test("a missing file is named", async () => {
  await expect(expandInputs([scratch("absent")])).rejects.toThrow(/cannot read .*absent: no such file/);
});
