import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { labRecordings, logPaths, readLabCapture } from "../../recipes/lab/recordings.ts";
import { ROOT, scratchFolder } from "../support/weir.ts";

const lab = scratchFolder()("lab");
const RUN = "sshpass.dropbear-fast.1";

const record = (...args) =>
  spawnSync("npm", ["run", "--silent", "lab", "--", ...args], {
    cwd: ROOT,
    encoding: "utf8",
    env: { ...process.env, WEIR_LAB: lab },
  });

test("a run is recorded once, its facts agree with its capture and logs, and the machine is left as it was", () => {
  const accounts = readFileSync("/etc/passwd", "utf8");
  expect(record(RUN)).toMatchObject({ status: 0, stdout: `recorded ${RUN}\n` });
  expect(readFileSync("/etc/passwd", "utf8")).toBe(accounts);

  const [run, ...others] = labRecordings(lab);
  expect(others).toEqual([]);
  expect(run).toMatchObject({ name: RUN, program: "sshpass", truth: "password-guessing" });
  const [attacker] = run.clients;
  const log = readFileSync(logPaths(run, "dropbear")[0], "utf8");
  expect(attacker.role).toBe("attacker");
  expect(attacker.wrongPasswords).toBeGreaterThanOrEqual(10);
  expect(log.match(/Bad password attempt/g)).toHaveLength(attacker.wrongPasswords);
  expect(run.fail2ban.bans.map(({ address }) => address)).toEqual([attacker.address]);
  expect(run.fail2ban.bans[0].time).toBeGreaterThan(run.attack.start);

  // sshpass gives up a connection at its first refusal.
  const filter = `src host ${attacker.address} and tcp[tcpflags] == tcp-syn`;
  const openings = execFileSync("tcpdump", ["-nr", "-", filter], {
    input: readLabCapture(run),
    encoding: "utf8",
    stdio: "pipe",
  });
  expect(openings.match(/\n/g).length).toBeGreaterThanOrEqual(attacker.wrongPasswords);

  expect(record(RUN)).toMatchObject({ status: 0, stdout: "" });
});

test("a name that matches no run is refused", () => {
  expect(record("no-such-program")).toMatchObject({ status: 2, stderr: expect.stringContaining("--list") });
});
