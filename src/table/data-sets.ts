import { columnKey } from "./column-names.ts";

/** What Weir knows about a published table. */
export interface DataSet {
  readonly name: string;
  /** A table with all of these columns is this data set. The first entry that matches wins. */
  readonly signature: readonly string[];
  /** Whether the signature must be spelt the same, case and punctuation aside, as only spelling tells the CIC sets apart. */
  readonly spelt?: boolean;
  /** Whether it must be spelt the same to the letter. */
  readonly exact?: boolean;
  /** Columns that hold a label, in order of preference. One is used, and the others are left out. */
  readonly labels: readonly string[];
  /** The one of those that names the kind of attack, where the first only says whether there is one. */
  readonly kinds?: string;
  /** What an empty cell means in some of those columns. */
  readonly emptyLabels?: readonly (readonly [column: string, label: string])[];
  /** Without a label column, a file is named for its label, with a number if it is one of several. */
  readonly labelsInFileNames?: boolean;
  /** A pattern for the `labelKey` of labels that mean "no attack" under names of its own. */
  readonly normal?: RegExp;
  /** Likewise for those that mean "not labelled". Such a set has unlabelled rows by design, and they are left out. */
  readonly unlabelled?: RegExp;
  /** Names for labels that are codes. */
  readonly classNames?: { readonly [code: string]: string };
  /** For each attack family, a pattern for the `labelKey` of its members. */
  readonly families?: { readonly [family: string]: RegExp };
  /** It was recorded in one week, so the weekdays in its files' names give their order. */
  readonly spansOneWeek?: boolean;
  /** The flow profile that reproduces its columns. */
  readonly profile?: string;
  /** Columns that describe the collection and not the traffic, beyond those that `identifierKind` finds. */
  readonly notFeatures?: readonly string[];
  /** Columns that the profile computes differently from the build that wrote the published rows. */
  readonly unreproducible?: readonly string[];
}

const words = (text: string): string[] => text.trim().split(/\s+/);
const anyOf = (text: string): RegExp => new RegExp(`^(${words(text).join("|")})$`);

const KDD_COLUMNS = words(`
  duration protocol_type service flag src_bytes dst_bytes land wrong_fragment urgent hot num_failed_logins logged_in
  num_compromised root_shell su_attempted num_root num_file_creations num_shells num_access_files num_outbound_cmds
  is_host_login is_guest_login count srv_count serror_rate srv_serror_rate rerror_rate srv_rerror_rate same_srv_rate
  diff_srv_rate srv_diff_host_rate dst_host_count dst_host_srv_count dst_host_same_srv_rate dst_host_diff_srv_rate
  dst_host_same_src_port_rate dst_host_srv_diff_host_rate dst_host_serror_rate dst_host_srv_serror_rate
  dst_host_rerror_rate dst_host_srv_rerror_rate label difficulty`);

const UNSW_COLUMNS = words(`
  srcip sport dstip dsport proto state dur sbytes dbytes sttl dttl sloss dloss service sload dload spkts dpkts swin dwin
  stcpb dtcpb smeansz dmeansz trans_depth res_bdy_len sjit djit stime ltime sintpkt dintpkt tcprtt synack ackdat
  is_sm_ips_ports ct_state_ttl ct_flw_http_mthd is_ftp_login ct_ftp_cmd ct_srv_src ct_srv_dst ct_dst_ltm ct_src_ltm
  ct_src_dport_ltm ct_dst_sport_ltm ct_dst_src_ltm attack_cat label`);

const KDD = {
  labels: ["label", "class", "attack", "attack_type", "outcome"],
  notFeatures: ["difficulty", "difficulty_level", "level"],
  families: {
    dos: anyOf("apache2 back land mailbomb neptune pod processtable smurf teardrop udpstorm"),
    probe: anyOf("ipsweep mscan nmap portsweep saint satan"),
    r2l: anyOf(`ftpwrite guesspasswd imap multihop named phf sendmail snmpgetattack snmpguess spy warezclient
      warezmaster worm xlock xsnoop`),
    u2r: anyOf("bufferoverflow httptunnel loadmodule perl ps rootkit sqlattack xterm"),
  },
};

/** One list for the 2017 and 2018 sets, so that a model of one can be tested on another. */
const CIC = {
  labels: ["Label"],
  families: {
    DDoS: /^ddos/,
    DoS: /^dos/,
    "Web Attack": /^webattack|^bruteforce(web|xss)|^sqlinjection/,
    "Brute Force": /^(ftp|ssh)(patator|bruteforce)/,
    PortScan: /^portscan/,
    Bot: /^bot/,
    Infiltration: /^infilte?ration/,
    Heartbleed: /^heartbleed/,
  },
};

/** Zeek logs with the labels of Stratosphere Laboratory's tool. */
const LABELLED_ZEEK = { normal: /^(frombenign.*)?$/, unlabelled: /^(unknown|\(empty\))$/ };
const ZEEK_CONN = ["id.orig_h", "conn_state", "orig_ip_bytes", "label"];

const TON_IOT = { name: "ToN-IoT", labels: ["label", "type"], kinds: "type" };
/** One column of each device's telemetry. */
const TON_DEVICES = words(
  "door_state fridge_temperature latitude FC3_Read_Holding_Register motion_status thermostat_status humidity",
);

export const DATA_SETS: readonly DataSet[] = [
  { ...KDD, name: "NSL-KDD", signature: ["dst_host_srv_rerror_rate", "protocol_type", "difficulty"] },
  { ...KDD, name: "NSL-KDD", signature: ["dst_host_srv_rerror_rate", "protocol_type", "class"] },
  { ...KDD, name: "KDD Cup 99", signature: ["dst_host_srv_rerror_rate", "protocol_type"] },
  {
    name: "UNSW-NB15",
    signature: ["ct_state_ttl", "sttl", "is_sm_ips_ports"],
    labels: ["attack_cat", "label"],
    emptyLabels: [["attack_cat", "Normal"]],
  },
  {
    name: "Weir flows",
    signature: ["End Reason", "Community ID", "Flow IAT Mean"],
    labels: ["Label"],
    profile: "weir",
    notFeatures: ["End Reason"],
  },
  {
    name: "Weir host windows",
    signature: ["window_start", "view", "dst_ip"],
    labels: ["label"],
    profile: "host-windows",
    notFeatures: ["view", "protocol", "dst_port"],
  },
  {
    name: "CIC-DDoS2019",
    signature: ["Inbound", "Flow IAT Mean"],
    labels: ["Label"],
    families: {
      Reflection: /^drdos(?!udp)|^(dns|ldap|mssql|ntp|netbios|snmp|ssdp|tftp|portmap)$/,
      "UDP flood": /^(drdos)?udp/,
      "SYN flood": /^syn$/,
      "Web flood": /^webddos$/,
    },
    profile: "cic-2017",
    notFeatures: ["Inbound", "SimillarHTTP"],
  },
  {
    ...CIC,
    name: "CICIDS2017, corrected",
    spansOneWeek: true,
    signature: ["Fwd RST Flags", "ICMP Type", "Total TCP Flow Time"],
    spelt: true,
    profile: "cic-corrected",
    notFeatures: ["Attempted Category"],
    // The rows were published before the corrected meter's later repairs to these columns.
    unreproducible: [
      ...["Bwd Init Win Bytes", "Fwd Act Data Pkts", "Flow Bytes/s", "Flow Packets/s", "Total TCP Flow Time"],
      ...["Subflow Fwd Packets", "Subflow Fwd Bytes", "Subflow Bwd Packets", "Subflow Bwd Bytes"],
    ],
  },
  {
    ...CIC,
    name: "CICIDS2017",
    spansOneWeek: true,
    signature: ["Total Backward Packets", "Init_Win_bytes_forward", "Flow IAT Mean"],
    spelt: true,
    profile: "cic-2017",
  },
  {
    ...CIC,
    name: "CSE-CIC-IDS2018",
    signature: ["Tot Fwd Pkts", "Init Fwd Win Byts", "Flow IAT Mean"],
    spelt: true,
    profile: "cic-2017",
  },
  {
    name: "Bot-IoT",
    signature: ["srate", "drate", "stddev", "seq"],
    labels: ["category", "subcategory", "attack"],
    notFeatures: ["seq", "record", "soui", "doui", "sco", "dco"],
  },
  { name: "WUSTL-EHMS-2020", signature: ["SpO2", "Pulse_Rate", "SrcLoad"], labels: ["Attack Category", "Label"] },
  {
    name: "WUSTL-IIoT-2021",
    signature: ["sIpId", "dIpId", "SrcJitAct"],
    labels: ["Traffic", "Target"],
    notFeatures: ["sIpId", "dIpId"],
  },
  {
    name: "CICIoT2023",
    signature: ["Header_Length", "Protocol Type", "fin_flag_number", "Tot sum"],
    labels: ["label"],
    labelsInFileNames: true,
    families: {
      DDoS: /^ddos/,
      DoS: /^dos/,
      Mirai: /^mirai/,
      Recon: /^recon|^vulnerabilityscan/,
      Spoofing: /spoofing/,
      Web: anyOf("backdoormalware browserhijacking commandinjection sqlinjection uploadingattack xss"),
      BruteForce: /bruteforce/,
    },
  },
  { ...TON_IOT, signature: ["src_ip_bytes", "conn_state", "dns_qclass"] },
  ...TON_DEVICES.map((column) => ({ ...TON_IOT, signature: [column, "date", "time", "label", "type"] })),
  {
    name: "Edge-IIoTset",
    signature: ["mqtt.conack.flags", "mbtcp.unit_id", "tcp.connection.synack"],
    labels: ["Attack_type", "Attack_label"],
    families: {
      DDoS: /^ddos/,
      Scanning: /portscanning|fingerprinting|vulnerabilityscanner/,
      Injection: anyOf("xss sqlinjection uploading"),
      Malware: anyOf("backdoor password ransomware"),
    },
    notFeatures: words(`
      arp.src.proto_ipv4 arp.dst.proto_ipv4 icmp.checksum icmp.seq_le icmp.transmit_timestamp http.file_data
      http.request.uri.query http.request.full_uri tcp.ack_raw tcp.checksum tcp.options tcp.payload udp.port udp.stream
      mqtt.msg mbtcp.trans_id`),
  },
  {
    name: "RT-IoT2022",
    signature: ["fwd_pkts_tot", "flow_pkts_payload.avg", "Attack_type"],
    labels: ["Attack_type"],
    normal: /^(thingspeak|mqttpublish|wiprobulb|amazonalexa)/,
    families: { DoS: /^d?dos/, Scan: /^nmap/, "Brute Force": /bruteforce/, Spoofing: /^arp/ },
  },
  {
    ...LABELLED_ZEEK,
    name: "IoT-23",
    signature: [...ZEEK_CONN, "detailed-label"],
    exact: true,
    labels: ["label", "detailed-label"],
    kinds: "detailed-label",
    emptyLabels: [["detailed-label", "Benign"]],
    families: { "C&C": /^c&c/, Okiru: /^okiru/, PortScan: /^partofahorizontalportscan/ },
  },
  { ...LABELLED_ZEEK, name: "Labelled Zeek log", signature: ZEEK_CONN, labels: ["label"] },
  {
    name: "Labelled Argus flows",
    signature: ["SrcAddr", "Dir", "State", "sTos", "TotPkts", "Label"],
    labels: ["Label"],
    unlabelled: /^flow=$/,
    families: { Botnet: /botnet/, Malware: /malware/ },
  },
  {
    name: "NetFlow sets",
    signature: ["L4_DST_PORT", "L7_PROTO", "IN_BYTES", "OUT_PKTS"],
    labels: ["Label", "Attack"],
    kinds: "Attack",
    notFeatures: ["DNS_QUERY_ID"],
  },
  {
    name: "UCI Phishing Websites",
    signature: ["having_IP_Address", "SSLfinal_State", "Statistical_report"],
    labels: ["Result", "label", "class"],
    classNames: { "-1": "phishing", "1": "legitimate" },
  },
  {
    name: "PhiUSIIL",
    signature: ["URLLength", "IsDomainIP", "NoOfSubDomain"],
    labels: ["label"],
    classNames: { "0": "phishing", "1": "legitimate" },
  },
];

export function recogniseDataSet(names: readonly string[]): DataSet | undefined {
  const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");
  const [keys, spellings] = [new Set(names.map(columnKey)), new Set(names.map(letters))];
  return DATA_SETS.find(({ signature, spelt, exact }) =>
    signature.every((name) =>
      exact ? names.includes(name) : spelt ? spellings.has(letters(name)) : keys.has(columnKey(name)),
    ),
  );
}

/** The column names of a data set that is published without a header, given its first row. */
export function headerlessNames(row: readonly string[]): string[] | undefined {
  const kdd = row.length >= KDD_COLUMNS.length - 2 && row.length <= KDD_COLUMNS.length;
  if (kdd && /^(tcp|udp|icmp)$/i.test(row[1])) return KDD_COLUMNS.slice(0, row.length);
  return row.length === UNSW_COLUMNS.length && /^\d+(\.\d+){3}$/.test(row[0]) ? UNSW_COLUMNS : undefined;
}
