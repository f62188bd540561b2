import { writeFileSync } from "node:fs";
import { afterEach, beforeEach, expect, test } from "vitest";
import { Lab, until } from "../../bench/support/lab.ts";
import { WEIR } from "../support/weir.ts";

let lab: Lab;
beforeEach(() => {
  lab = new Lab();
});
afterEach(() => lab.close());

const watch = (profile) =>
  lab.server.start(process.execPath, WEIR, "flows", "-i", "lab", "--profile", profile, "--json").says(/Listening on/);

test("live capture keeps a request's long head and its body, and prints no password", async () => {
  await lab.serveWeb();
  const rows = await watch("http");
  const form = ["-H", `Cookie: id=${"c".repeat(2500)}`, "-d", "user=ann&password=hunter2&last=field"];
  lab.addClient(7).reaches(lab.server.address, ...form);
  const row = await until("the request", () => rows.records[0]);
  expect(row).toMatchObject({ post_body: "user=ann&password=***&last=field", status_code: 405 });
});

test("OpenSSH's logins are told under each kind of cipher, and a key scan gives none", async () => {
  const [{ server }, client, config] = [lab, lab.addClient(7), lab.path("sshd_config")];
  const [right, wrong] = [lab.path("right"), lab.path("wrong")];
  server.sh(`ssh-keygen -q -t ed25519 -N "" -f ${right}; ssh-keygen -q -t ecdsa -N "" -f ${wrong}`);
  writeFileSync(config, `HostKey ${right}\nAuthorizedKeysFile ${right}.pub\nStrictModes no\nUsePAM no\nPidFile none\n`);
  // Login records go to private folders, not the machine's.
  const sshd = `mount -t tmpfs none /var/log; mount -t tmpfs none /run; mkdir /run/sshd; exec /usr/sbin/sshd -D -e -f ${config}`;
  await server.start("unshare", "--mount", "sh", "-ec", sshd).says(/listening/);
  const rows = await watch("logins");
  const ssh =
    "ssh -F none -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o IdentitiesOnly=yes";
  const suites = [
    "",
    "-C -c aes256-gcm@openssh.com",
    "-c aes128-ctr -m umac-64-etm@openssh.com",
    "-c aes256-ctr -m hmac-sha2-512",
  ];
  client.sh(`ssh-keyscan ${server.address}`);
  for (const suite of suites) {
    client.sh(
      `${ssh} ${suite} -i ${wrong} -i ${right} ${server.address} true; ! ${ssh} ${suite} -i ${wrong} ${server.address} true`,
    );
  }
  await until("the logins", () => rows.lines.length >= 2 * suites.length);
  await rows.stop();
  const told = rows.records.map(({ outcome, method }) => `${outcome} ${method}`).sort();
  expect(told).toEqual([...suites.map(() => "failed key"), ...suites.map(() => "succeeded key")]);
});
