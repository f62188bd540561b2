import { writeFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { findLoggedServices } from "../../src/respond/blocking/logged-services.ts";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
afterEach(() => vi.unstubAllEnvs());

const listener = (place, unit, users = "", protocol = "tcp") =>
  `${protocol} LISTEN 0 128 ${place} *:* ${users} ino:1 sk:2 cgroup:/system.slice/${unit} <->`;
const LISTING = [
  listener("0.0.0.0:2200", "ssh.service"),
  listener("[::]:2222", "ssh.socket", 'users:(("systemd",pid=1,fd=50))'),
  listener("127.0.0.1:6010", "ssh.service", 'users:(("sshd",pid=7,fd=9))'),
  listener("*:8000", "ssh.service", 'users:(("python3",pid=8,fd=3))'),
  listener("0.0.0.0:22", "endlessh.service"),
  listener("192.0.2.1%eth0:443", "nginx.service"),
  listener("[2001:db8::1]:443", "nginx.service", "", "udp"),
  ...[110, 143, 993].map((port) => listener(`0.0.0.0:${port}`, "dovecot.service")),
  listener("0.0.0.0:587", "postfix@-.service"),
];

test("without root, or where systemd listens for it, a server is known by its unit", async () => {
  writeFileSync(scratch("ss"), `#!/bin/sh\nprintf '%s\\n' '${LISTING.join("' '")}'\n`, { mode: 0o755 });
  writeFileSync(scratch("conntrack"), "#!/bin/sh\n", { mode: 0o755 });
  vi.stubEnv("PATH", scratch());
  const portsOf = async (service) =>
    (await findLoggedServices(service, ["203.0.113.5"], []))[0].map(({ port, protocol }) => `${port}/${protocol}`);
  expect(await portsOf("ssh")).toEqual(["2200/tcp", "2222/tcp"]);
  expect(await portsOf("http")).toEqual(["443/tcp", "443/udp"]);
  expect(await portsOf("imap")).toEqual(["143/tcp", "993/tcp"]);
  expect(await portsOf("smtp")).toEqual(["587/tcp"]);
  expect(await portsOf("ftp")).toEqual([]);
});
