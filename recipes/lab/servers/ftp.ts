import { SERVER } from "../rig/network.ts";
import { put } from "../rig/sandbox.ts";
import type { LoginService, Server } from "../scenario.ts";
import { loginsInLog, newAccount } from "./accounts.ts";
import { CERTIFICATE, makeCertificate, PRIVATE_KEY } from "./certificate.ts";
import { EXACT_LOG, startSyslog } from "./syslog.ts";

export const FTP_HOME = "/srv/ftp";
const LOGINS =
  /^(?<time>\S+) \S+ vsftpd\[\d+\]: \[(?<user>\S+)\] (?:OK|(?<wrong>FAIL)) LOGIN: Client "(?<address>[^"]+)"/gm;

export function vsftpd(tls?: "starttls"): Server<LoginService> {
  return {
    name: tls ? "ftp-starttls" : "ftp",
    packages: ["vsftpd", "rsyslog", "curl"],
    async start(run) {
      const { user, password } = newAccount(run);
      const port = run.port("ftp", 21, [2121, 8021]);
      const changePassword = (changed: string): Promise<string> => run.server.sh(`echo ${user}:${changed} | chpasswd`);
      await makeCertificate(run);
      await startSyslog(run);
      put(
        "/etc/vsftpd.conf",
        `listen=NO
        listen_ipv6=YES
        listen_port=${port}
        local_enable=YES
        write_enable=YES
        xferlog_enable=YES
        syslog_enable=YES
        pam_service_name=vsftpd
        secure_chroot_dir=/run/vsftpd
        ssl_enable=${tls ? "YES" : "NO"}
        rsa_cert_file=${CERTIFICATE}
        rsa_private_key_file=${PRIVATE_KEY}`,
      );
      await run.server.sh(`mkdir /run/vsftpd; useradd -N -m -d ${FTP_HOME} -s /bin/sh ${user}`);
      await changePassword(password);
      run.keepLog(EXACT_LOG, "vsftpd");
      run.loginReaders.push(() => loginsInLog(EXACT_LOG, LOGINS));
      const daemon = await run.server.serve("vsftpd", { ready: port });
      const login = (typed: string): string =>
        `curl -sS ${tls ? "--ssl-reqd" : ""} -u ${user}:${typed} ftp://${SERVER}:${port}/`;
      const visit = { program: "curl", command: login(password) };
      return { protocol: "ftp", tls, port, daemon, user, password, visit, login, changePassword };
    },
  };
}
