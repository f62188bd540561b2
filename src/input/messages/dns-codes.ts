/** Query types and response codes by their numbers at IANA, spelled as Zeek does. */
export const QUERY_TYPES: Readonly<Record<number, string>> = {
  ...{ 1: "A", 2: "NS", 5: "CNAME", 6: "SOA", 10: "NULL", 12: "PTR", 13: "HINFO", 15: "MX", 16: "TXT", 25: "KEY" },
  ...{ 28: "AAAA", 33: "SRV", 35: "NAPTR", 39: "DNAME", 43: "DS", 44: "SSHFP", 46: "RRSIG", 47: "NSEC", 48: "DNSKEY" },
  ...{ 52: "TLSA", 64: "SVCB", 65: "HTTPS", 99: "SPF", 251: "IXFR", 252: "AXFR", 255: "*", 257: "CAA" },
};
export const RESULTS = [
  "NOERROR",
  "FORMERR",
  "SERVFAIL",
  "NXDOMAIN",
  "NOTIMP",
  "REFUSED",
  "YXDOMAIN",
  "YXRRSET",
  "NXRRSET",
  "NOTAUTH",
  "NOTZONE",
];
export const NXDOMAIN = 3;

const TYPE_NUMBERS = new Map([
  ["ANY", 255],
  ...Object.entries(QUERY_TYPES).map(([code, name]) => [name, Number(code)] as const),
]);

export function queryTypeNumber(name: string): number {
  return TYPE_NUMBERS.get(name) ?? Number(name) & 0xffff;
}
