import { Protocol } from "../input/packets/packet.ts";

/** Servers mostly listen below it, and clients send from it upwards. */
export const FIRST_UNPRIVILEGED_PORT = 1024;

/** Services that answer a forged request with more bytes, by the UDP port that they answer from. */
export const REFLECTORS = new Map([
  [17, "qotd"],
  [19, "chargen"],
  [53, "dns"],
  [69, "tftp"],
  [111, "portmap"],
  [123, "ntp"],
  [137, "netbios"],
  [161, "snmp"],
  [389, "cldap"],
  [500, "isakmp"],
  [520, "rip"],
  [1194, "openvpn"],
  [1434, "mssql"],
  [1900, "ssdp"],
  [3283, "ard"],
  [3389, "rdp"],
  [3478, "stun"],
  [3702, "ws-discovery"],
  [4500, "isakmp"],
  [5353, "mdns"],
  [5683, "coap"],
  [10001, "ubiquiti"],
  [11211, "memcached"],
  [27015, "steam"],
  [37810, "dhcp-discover"],
]);

/** TCP services that take a password. */
export const LOGIN_SERVICES = new Map([
  [21, "ftp"],
  [22, "ssh"],
  [23, "telnet"],
  [25, "smtp"],
  [110, "pop3"],
  [143, "imap"],
  [445, "smb"],
  [587, "smtp"],
  [993, "imap"],
  [995, "pop3"],
  [1433, "mssql"],
  [2222, "ssh"],
  [3306, "mysql"],
  [3389, "rdp"],
  [5432, "postgresql"],
  [5900, "vnc"],
]);

export const WEB_SERVICES = new Map([
  [80, "http"],
  [443, "tls"],
  [3000, "http"],
  [8000, "http"],
  [8008, "http"],
  [8080, "http"],
  [8443, "tls"],
  [8888, "http"],
]);

export function serviceOf(kind: string, protocol: number, sourcePort = 0, targetPort = 0): string | undefined {
  if (kind === "reflection") return protocol === Protocol.tcp ? "syn-ack" : REFLECTORS.get(sourcePort);
  if (protocol !== Protocol.tcp) return undefined;
  return WEB_SERVICES.get(targetPort) ?? LOGIN_SERVICES.get(targetPort);
}
