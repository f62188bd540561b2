import { columnKey } from "./column-names.ts";

/** What Weir knows about a published table. */
export interface DataSet {
  readonly name: string;
  /** A table with all of these columns is this data set. The first entry that matches wins. */
  readonly signature: readonly string[];
  /** Whether the signature must be spelt the same, case and punctuation aside, as only spelling tells the CIC sets apart. */
  readonly spelt?: boolean;
  /** Columns that hold a label, in order of preference. One is used, and the others are left out. */
  readonly labels: readonly string[];
  /** What an empty cell means in the first of those columns. */
  readonly emptyLabel?: string;
  /** Names for labels that are codes. */
  readonly classNames?: { readonly [code: string]: string };
  /** For each attack family, a pattern for the `labelKey` of its members. */
  readonly families?: { readonly [family: string]: RegExp };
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

export const DATA_SETS: readonly DataSet[] = [
  { ...KDD, name: "NSL-KDD", signature: ["dst_host_srv_rerror_rate", "protocol_type", "difficulty"] },
  { ...KDD, name: "NSL-KDD", signature: ["dst_host_srv_rerror_rate", "protocol_type", "class"] },
  { ...KDD, name: "KDD Cup 99", signature: ["dst_host_srv_rerror_rate", "protocol_type"] },
  {
    name: "UNSW-NB15",
    signature: ["ct_state_ttl", "sttl", "is_sm_ips_ports"],
    labels: ["attack_cat", "label"],
    emptyLabel: "Normal",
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
  return DATA_SETS.find(({ signature, spelt }) =>
    signature.every((name) => (spelt ? spellings.has(letters(name)) : keys.has(columnKey(name)))),
  );
}

/** The column names of a data set that is published without a header, given its first row. */
export function headerlessNames(row: readonly string[]): string[] | undefined {
  const kdd = row.length >= KDD_COLUMNS.length - 2 && row.length <= KDD_COLUMNS.length;
  if (kdd && /^(tcp|udp|icmp)$/i.test(row[1])) return KDD_COLUMNS.slice(0, row.length);
  return row.length === UNSW_COLUMNS.length && /^\d+(\.\d+){3}$/.test(row[0]) ? UNSW_COLUMNS : undefined;
}
