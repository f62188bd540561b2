import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { ROOT, scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
// Any attempt to build native code fails, as it would on a machine with no compiler.
const env = { ...process.env, CC: "false", CXX: "false" };
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

beforeAll(() => run(ROOT, "git", "clone", "--quiet", ".", scratch("clone")));

function expectWorkingInstall(name, source) {
  mkdirSync(scratch(name));
  writeFileSync(scratch(name, "package.json"), "{}");
  run(scratch(name), "npm", "install", source);
  const sample = join(ROOT, "samples/office.pcap.gz");
  expect(run(scratch(name), "npx", "weir", "detect", sample)).toContain("203.0.113.66");
  const script = `import("weir-ids").then((weir) => weir.detectIncidents([process.argv[1]])).then(({ reports }) => console.log(reports.length))`;
  expect(run(scratch(name), process.execPath, "-e", script, sample).trim()).toBe("3");
}

test("npm start on a fresh clone detects the sample's attacks, and its tarball works elsewhere", () => {
  const output = run(scratch("clone"), "sh", "-c", "npm start 2>&1");
  expect(output).toContain("203.0.113.66");
  expect(output).not.toMatch(/warn/i);
  const tarball = run(scratch("clone"), "npm", "pack", "--ignore-scripts").trim().split("\n").at(-1);
  expectWorkingInstall("from-tarball", scratch("clone", tarball));
});

test("an install from a git URL works", () => {
  expectWorkingInstall("from-git", `git+file://${scratch("clone")}`);
});
