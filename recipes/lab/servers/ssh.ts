import { FAIL2BAN_PACKAGES } from "../rig/fail2ban.ts";
import type { Daemon } from "../rig/host.ts";
import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import type { LoginService, Server } from "../scenario.ts";
import { loginsInLog, newAccount } from "./accounts.ts";
import { EXACT_LOG, startSyslog } from "./syslog.ts";

export interface Ssh extends LoginService {
  /** `user@host`. OpenSSH's clients find the port and the key in their settings. */
  readonly target: string;
  readonly key: string;
  readonly home: string;
}

const PACKAGES = ["openssh-client", "sshpass", "rsyslog", ...FAIL2BAN_PACKAGES];
const CIPHERS = [
  "chacha20-poly1305@openssh.com",
  "aes128-gcm@openssh.com",
  "aes256-gcm@openssh.com",
  "aes128-ctr",
  "aes256-ctr",
];
const MACS = ["hmac-sha2-256-etm@openssh.com", "hmac-sha2-512", "umac-64-etm@openssh.com", "hmac-sha1"];
export const REMOTE_COMMANDS = ["true", "uptime", "df -h", "ls -l /usr/bin", "cat /etc/os-release", "sleep 1"];

async function start(run: Run, format: string, logins: RegExp, serve: (port: number) => Promise<Daemon>): Promise<Ssh> {
  const { user, password } = newAccount(run);
  const port = run.port("ssh", 22, [2222, 22022, 8022, 443]);
  const [target, key, home] = [`${user}@${SERVER}`, "/srv/root/.ssh/id_lab", `/srv/${user}`];
  const changePassword = (changed: string): Promise<string> => run.server.sh(`echo ${user}:${changed} | chpasswd`);
  const { clientKey, cipher, mac, compression } = run.note({
    clientKey: run.pick(["ed25519", "ed25519", "ecdsa", "rsa -b 2048"]),
    cipher: run.chance(0.5) ? CIPHERS[0] : run.pick(CIPHERS),
    mac: run.pick(MACS),
    compression: run.chance(0.15),
  });
  put(
    "/srv/root/.ssh/config",
    `Port ${port}
    IdentityFile ${key}
    StrictHostKeyChecking accept-new
    Ciphers ^${cipher}
    MACs ^${mac}
    Compression ${compression ? "yes" : "no"}`,
  );
  await run.server.sh(`useradd -N -d ${home} -s /bin/sh ${user}
    ssh-keygen -q -N "" -t ${clientKey} -f ${key}
    install -D ${key}.pub ${home}/.ssh/authorized_keys
    chown -R ${user} ${home}`);
  await changePassword(password);
  await startSyslog(run);
  run.keepLog("/var/log/auth.log", format);
  run.jails.push(format);
  run.loginReaders.push(() => loginsInLog(EXACT_LOG, logins));

  const login = (typed: string): string =>
    `sshpass -p ${typed} ssh -o PubkeyAuthentication=no -o NumberOfPasswordPrompts=1 ${target} uptime`;
  const visit = { program: "openssh", command: run.chance(0.5) ? login(password) : `ssh ${target} uptime` };
  return {
    protocol: "ssh",
    port,
    daemon: await serve(port),
    user,
    password,
    target,
    key,
    home,
    visit,
    login,
    changePassword,
  };
}

const OPENSSH_LOGINS =
  /^(?<time>\S+) \S+ sshd\[\d+\]: (?:(?<wrong>Failed password|error: PAM: Authentication failure)|Accepted (?:(?<key>publickey)|\S+)) for (?:(?:invalid|illegal) user )?(?<user>\S*) from (?<address>\S+)/gm;

/** OpenSSH's server, with the settings that change the sizes of a login's packets drawn from the seed. */
export const sshd: Server<Ssh> = {
  name: "ssh",
  packages: ["openssh-server", ...PACKAGES],
  start: (run) =>
    start(run, "sshd", OPENSSH_LOGINS, async (port) => {
      const { hostKeys, banner, keyboardInteractive, logLevel } = run.note({
        hostKeys: run.pick([["ed25519"], ["rsa", "ecdsa", "ed25519"], ["rsa", "ecdsa", "ed25519"], ["rsa", "ecdsa"]]),
        banner: run.chance(0.2),
        keyboardInteractive: run.chance(0.2),
        logLevel: run.chance(0.15) ? "VERBOSE" : "INFO",
      });
      put("/srv/banner", "This system is for authorised use only.\n".repeat(run.whole(1, 20)));
      put(
        "/etc/ssh/sshd_config",
        `Port ${port}
        ${hostKeys.map((type) => `HostKey /srv/host_${type}`).join("\n")}
        Banner ${banner ? "/srv/banner" : "none"}
        KbdInteractiveAuthentication ${keyboardInteractive ? "yes" : "no"}
        LogLevel ${logLevel}
        UsePAM yes
        PrintMotd no
        AcceptEnv LANG LC_*
        Subsystem sftp /usr/lib/openssh/sftp-server`,
      );
      await run.server.sh(`mkdir /run/sshd
        for type in ${hostKeys.join(" ")}; do ssh-keygen -q -N "" -t $type -f /srv/host_$type; done`);
      return run.server.serve("/usr/sbin/sshd -D", { ready: port });
    }),
};

const DROPBEAR_LOGINS =
  /^(?<time>\S+) \S+ dropbear\[\d+\]: (?:(?<wrong>Bad password attempt)|(?:(?<key>Pubkey)|Password) auth succeeded) for '(?<user>\S+)'.* from (?<address>\S+):\d+$/gm;

/** Dropbear logs an unknown user once a connection, not once a password, so only real accounts are tried on it. */
export const dropbear: Server<Ssh> = {
  name: "dropbear",
  packages: ["dropbear-bin", ...PACKAGES],
  start: (run) =>
    start(run, "dropbear", DROPBEAR_LOGINS, async (port) => {
      await run.server.sh("for type in rsa ecdsa ed25519; do dropbearkey -t $type -f /srv/host_$type; done");
      const keys = "-r /srv/host_rsa -r /srv/host_ecdsa -r /srv/host_ed25519";
      return run.server.serve(`dropbear -F -p ${port} ${keys}`, { ready: port });
    }),
};
