const FIELDS =
  "ts id.orig_h id.orig_p id.resp_h id.resp_p proto duration conn_state history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes";
export const zeek = (...rows) => [`#fields ${FIELDS}`, ...rows].join("\n").replaceAll(" ", "\t");
export const ROW = "1767225601.250000 192.0.2.1 40000 2001:db8::1 80 tcp 2.5 SF ShADadfF 5 500 4 900";
const ZEEK_JSON = {
  ...{ ts: 1767225601.25, "id.orig_h": "192.0.2.1", "id.orig_p": 40000, "id.resp_h": "2001:db8::1", "id.resp_p": 80 },
  ...{ proto: "tcp", duration: 2.5, conn_state: "SF", history: "ShADadfF" },
  ...{ orig_pkts: 5, orig_ip_bytes: 500, resp_pkts: 4, resp_ip_bytes: 900 },
};
const EVE = {
  ...{ event_type: "flow", src_ip: "192.0.2.1", src_port: 40000, dest_ip: "2001:db8::1", dest_port: 80, proto: "TCP" },
  flow: {
    ...{ pkts_toserver: 5, pkts_toclient: 4, bytes_toserver: 570, bytes_toclient: 956 },
    ...{ start: "2026-01-01T02:00:01.250000+0200", end: "2026-01-01T02:00:03.750000+0200" },
  },
  tcp: { tcp_flags_ts: "1b", tcp_flags_tc: "1b" },
};
export const ARGUS_HEADER =
  "StartTime,Dur,Proto,SrcAddr,Sport,Dir,DstAddr,Dport,State,TotPkts,TotBytes,SrcBytes,SrcPkts";
export const ARGUS_ROW =
  "2026/01/01 00:00:01.250000,2.500000,tcp,192.0.2.1,40000,   ->,2001:db8::1,80,FSPA_FSPA,9,1526,570,5";
export const ARGUS = `${ARGUS_HEADER}\n${ARGUS_ROW}`;

export const LOGS = {
  "Zeek TSV": zeek(ROW),
  "Zeek TSV with a byte-order mark and CRLF": `\uFEFF${zeek(ROW).replace("\n", "\r\n")}\r\n#close\r\n`,
  "Zeek JSON": JSON.stringify(ZEEK_JSON),
  "Zeek JSON with ISO times": JSON.stringify({ ...ZEEK_JSON, ts: "2026-01-01T00:00:01.250000Z" }),
  "Zeek JSON with milliseconds and underscores": JSON.stringify({ ...ZEEK_JSON, ts: 1767225601250 }).replaceAll(
    "id.",
    "id_",
  ),
  "EVE among other events": `{"event_type":"dns","proto":"UDP"}\n${JSON.stringify(EVE)}`,
  Argus: ARGUS,
  "Argus with bare carriage returns": ARGUS.replace("\n", "\r"),
  "Argus with tabs, a title and a repeated header": `Flows of 2026\n${ARGUS}\n${ARGUS_HEADER}`.replaceAll(",", "\t"),
  "Argus with quotes and Unix times": ARGUS.replace(/2026.{22}/, "1767225601.25").replace(/[^,\n]+/g, '"$&"'),
};
