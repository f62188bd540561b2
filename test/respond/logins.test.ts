import { mkdirSync, writeFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { hostProtections } from "../../src/respond/blocking/host-protections.ts";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
mkdirSync(scratch("bin"));
afterEach(() => vi.unstubAllEnvs());

/** The protected peers when these shell scripts stand in for the two programs. */
async function peersWith(scripts) {
  for (const name of ["loginctl", "who"]) {
    writeFileSync(scratch("bin", name), `#!/bin/sh\n${scripts[name] ?? ""}\n`, { mode: 0o755 });
  }
  vi.stubEnv("PATH", scratch("bin")).stubEnv("SSH_CONNECTION", undefined);
  const protections = await hostProtections(false);
  return protections.filter(({ reason }) => reason.includes("SSH")).map(({ network }) => `${network}`);
}

const loginctl = `case "$*" in
  "list-sessions --no-legend") printf '     12 1000 admin       pts/0\\n     c1  110 gdm   seat0 tty1\\n  13 0 root\\n' ;;
  "show-session -p RemoteHost 12 c1 13") printf 'RemoteHost=203.0.113.5\\n\\nRemoteHost=\\n\\nRemoteHost=2001:db8::5\\n' ;;
  *) exit 1 ;;
esac`;
const who = `printf '%s\\n' 'admin pts/1 Jan  2 03:04 (198.51.100.7)' 'admin pts/2 Jan  2 03:04 (tmux(812).%0)' \\
  'admin pts/3 Jan  2 03:04 (198.51.100.8 via mosh [977])' 'admin tty7 Jan  2 03:04 (:0)' 'root tty1 Jan  2 03:04'`;
const PEERS = ["203.0.113.5", "2001:db8::5", "198.51.100.7", "198.51.100.8"];

test("remote logins are protected, whether logind or utmp knows them, until they end", async () => {
  expect(await peersWith({ loginctl, who })).toEqual(PEERS);
  expect(await peersWith({})).toEqual([]);
});

test("a look-up that fails takes no protection away", async () => {
  await peersWith({ loginctl, who });
  expect(await peersWith({ loginctl: "exit 1", who: "exit 1" })).toEqual(PEERS);
});
