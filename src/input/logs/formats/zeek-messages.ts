import {
  type Ends,
  HttpRequest,
  type Login,
  lowerCased,
  type Message,
  type MessageType,
  NO_ANSWER,
  NO_FINGERPRINT,
} from "../../messages/message.ts";
import { addressAt } from "../address-texts.ts";
import type { Cells } from "../cells.ts";
import type { TableFormat } from "../log-format.ts";
import { bytesOf } from "../members.ts";
import { portIn, protocolNumber, timeIn, unescaped, usualProtocol } from "../values.ts";

const COMMON = ["ts", "id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p"] as const;
const NETBIOS_PORT = 137;
const MOST_ATTEMPTS = 100;
/** How Zeek joins the strings of a TXT record: each after its length. */
const TXT_STRING = /(?:^| )TXT \d+ /g;
const FORWARDED_FOR = /^X-FORWARDED-FOR -> (.*)/;

interface MessageLog<Column extends string> extends Pick<TableFormat<Column>, "columns" | "telltale" | "alwaysSet"> {
  readonly gives: MessageType;
  /** Whether the server is known to have answered over TCP, which it does only after a handshake. */
  answered?(cells: Cells, at: Record<Column, number>): boolean;
  read(cells: Cells, at: Record<Column, number>, time: number, ends: Ends): readonly Message[];
}

function zeekLog<const Column extends string>(log: MessageLog<Column>): TableFormat {
  return {
    gives: [log.gives],
    advice: "use the log as Zeek writes it",
    columns: [...COMMON, "proto", ...log.columns],
    telltale: log.telltale,
    alwaysSet: log.alwaysSet,
    required: COMMON,
    reader: (places) => (cells, outlet) => {
      const at = places as Record<Column | (typeof COMMON)[number] | "proto", number>;
      const client = addressAt(cells, at["id.orig_h"]);
      const server = addressAt(cells, at["id.resp_h"]);
      const protocol = protocolNumber(cells.text(at.proto) || usualProtocol(log.gives));
      if (!client || !server || protocol === undefined) return outlet.reject();
      const clientPort = portIn(cells.number(at["id.orig_p"]));
      const serverPort = portIn(cells.number(at["id.resp_p"]));
      const ends = { client, clientPort, server, serverPort, protocol, proved: log.answered?.(cells, at) ?? false };
      const messages = log.read(cells, at, timeIn(cells, at.ts), ends);
      return messages.length === 0 ? outlet.passOver() : messages.every((message) => outlet.send(message));
    },
  };
}

const textIn = (cells: Cells, place: number): string => unescaped(cells.bytes(place));

/** Editors and spreadsheets pad cells, and no name starts or ends with a space. */
const unpadded = (text: string): string =>
  text.startsWith(" ") || text.endsWith(" ") ? text.replace(/^ +|(?<! ) +$/g, "").replace(/^-$/, "") : text;
const nameIn = (cells: Cells, place: number): string => lowerCased(unescaped(unpadded(cells.bytes(place))));

function listIn(cells: Cells, place: number): string[] {
  const list = unpadded(cells.bytes(place));
  return list === "" ? [] : list.includes(",") ? list.split(",").map(unescaped) : [unescaped(list)];
}

export const ZEEK_DNS = zeekLog({
  gives: "dns",
  columns: ["query", "qtype", "rcode", "answers"],
  telltale: ["query", "rcode"],
  alwaysSet: ["rejected", "qtype", "rcode"],
  read(cells, at, time, ends) {
    const query = nameIn(cells, at.query);
    // Zeek logs NetBIOS names here too.
    if (ends.serverPort === NETBIOS_PORT || (query === "" && !(cells.number(at.qtype) > 0))) return [];
    const result = cells.number(at.rcode);
    const answers = listIn(cells, at.answers).map((answer) =>
      answer.startsWith("TXT ") ? answer.replace(TXT_STRING, "") : answer,
    );
    return [
      {
        type: "dns",
        time,
        ends,
        query,
        queryType: portIn(cells.number(at.qtype)),
        result: result >= 0 ? result : NO_ANSWER,
        answers,
      },
    ];
  },
});

export const ZEEK_SSL = zeekLog({
  gives: "tls",
  columns: ["server_name", "established"],
  telltale: ["server_name", "established"],
  alwaysSet: ["established"],
  answered: (cells, at) => cells.text(at.established) === "T",
  read: (cells, at, time, ends) => [{ type: "tls", time, ends, serverName: nameIn(cells, at.server_name) }],
});

export const ZEEK_HTTP = zeekLog({
  gives: "http",
  columns: [
    ...([
      "method",
      "host",
      "uri",
      "referrer",
      "user_agent",
      "request_body_len",
      "response_body_len",
      "status_code",
    ] as const),
    ...(["username", "proxied", "post_body"] as const),
  ],
  telltale: ["host", "uri", "status_code"],
  alwaysSet: ["response_body_len"],
  answered: (cells, at) => cells.number(at.status_code) > 0,
  read(cells, at, time, ends) {
    const request = new HttpRequest(time, ends);
    request.method = bytesOf(cells.text(at.method));
    request.host = nameIn(cells, at.host);
    request.uri = textIn(cells, at.uri);
    request.referrer = textIn(cells, at.referrer);
    request.agent = textIn(cells, at.user_agent);
    request.user = textIn(cells, at.username);
    request.body = textIn(cells, at.post_body);
    const proxied = listIn(cells, at.proxied);
    if (proxied.length > 0)
      request.forwardedFor = proxied.flatMap((header) => FORWARDED_FOR.exec(header)?.[1] ?? []).join();
    request.requestBytes = cells.number(at.request_body_len);
    request.responseBytes = cells.number(at.response_body_len);
    request.status = portIn(cells.number(at.status_code));
    return [request];
  },
});

/** Zeek counts a client's keys as attempts, so the failures before a success are left out. */
export const ZEEK_SSH = zeekLog({
  gives: "login",
  columns: ["auth_success", "auth_attempts", "cipher_alg"],
  telltale: ["auth_success"],
  alwaysSet: ["auth_attempts", "auth_success"],
  answered: (cells, at) => cells.text(at.auth_success) !== "" || cells.text(at.cipher_alg) !== "",
  read(cells, at, time, ends) {
    const success = cells.text(at.auth_success);
    const outcome = success === "T" ? "succeeded" : success === "F" ? "failed" : "not-visible";
    const login: Login = {
      type: "login",
      time,
      ends,
      service: "ssh",
      user: "",
      outcome,
      method: "unknown",
      fingerprint: NO_FINGERPRINT,
    };
    const attempts =
      outcome === "failed" ? Math.min(Math.max(cells.number(at.auth_attempts) || 1, 1), MOST_ATTEMPTS) : 1;
    return ends.proved ? Array.from({ length: attempts }, () => login) : [];
  },
});
