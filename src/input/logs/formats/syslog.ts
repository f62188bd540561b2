import type { RecordOutlet } from "../../records/record-outlet.ts";
import type { Line } from "../line.ts";
import type { JsonFormat, TextFormat } from "../log-format.ts";
import { logTime } from "../log-times.ts";
import { bytesOf, textOf } from "../members.ts";
import { LOGIN_SERVERS } from "../servers/list.ts";
import { type LoginReader, type LoginServer, MOST_REPEATS } from "../servers/login-server.ts";

const TIME = String.raw`\w{3} [ \d]?\d \d\d:\d\d:\d\d(?:\.\d+)?|\d{4}-\d\d-\d\d[T ][\d:.]{8,18}(?:Z|[+-]\d\d:?\d\d)?|\d{10}\.\d{6}`;
/** The program's name comes before any text that it logs. BusyBox puts the facility before it. */
const LINE = new RegExp(
  String.raw`^(?:<\d{1,3}>)?(${TIME}) (\S+) (?:\w+\.(?:info|err|notice|warn\w*|crit|debug) )?([^\s:[]+)(?:\[(\d+)\])?:? ?(.*)`,
  "s",
);
const STRUCTURED_DATA = String.raw`(?:-|(?:\[(?:[^\]\\]|\\.)*\])+)`;
const RFC_5424_LINE = new RegExp(String.raw`^<\d{1,3}>1 (${TIME}) (\S+) (\S+) (\S+) \S+ ${STRUCTURED_DATA} +(.*)`, "s");
/** journalctl's own remarks. */
const REMARK = /^-- .* --$/;
const REPEATED = /^message repeated (\d+) times: \[ ?(.*)\]$/;
const [DOT] = Buffer.from(".");

/** A quick way past most lines of an access log, which would otherwise be tried against the patterns above. */
const startsWithIpv4 = (line: Line): boolean =>
  line.byte(line.start + 1) === DOT || line.byte(line.start + 2) === DOT || line.byte(line.start + 3) === DOT;

function sendLogins(read: LoginReader, time: number, process: string, text: string, outlet: RecordOutlet): boolean {
  const [, count = 1, message = text.trimEnd()] = REPEATED.exec(text) ?? [];
  const logins = read(time, process, message);
  if (logins.length === 0) return outlet.passOver();
  const tries = Math.min(Math.max(1, Number(count)) * logins.length, MOST_REPEATS);
  return Array.from({ length: tries }, (_, at) => outlet.send(logins[at % logins.length])).every(Boolean);
}

/** Syslog's files, and what journalctl prints in the short forms that start with a date. */
export const SYSLOG: TextFormat = {
  gives: ["login"],
  isServerLog: true,
  advice: "each line must start with its time and host, as syslog writes it, and the server must log addresses",
  open() {
    const readers = LOGIN_SERVERS.map((server) => server.open());
    return (line, outlet) => {
      if (startsWithIpv4(line)) return undefined;
      const whole = line.text();
      const [, time, host, program, process = "", text] = LINE.exec(whole) ?? RFC_5424_LINE.exec(whole) ?? [];
      if (!time) return REMARK.test(whole) ? outlet.passOver() : undefined;
      const read = readers[LOGIN_SERVERS.findIndex((server) => server.program.test(program))];
      return read ? sendLogins(read, logTime(time), `${host} ${process}`, text, outlet) : outlet.passOver();
    };
  },
};

/** journalctl prints a text that is not printable UTF-8 as an array of its bytes. */
const journalText = (value: unknown): string =>
  Array.isArray(value) ? Buffer.from(value.filter(Number.isInteger)).toString("latin1") : bytesOf(value);

/** `journalctl -o json`. A program chooses its own identifier, but the members that start with _ are the journal's word. */
export const JOURNAL: JsonFormat = {
  gives: ["login"],
  isServerLog: true,
  advice: "use what journalctl -o json prints",
  claims: (entry) => "__REALTIME_TIMESTAMP" in entry,
  open() {
    const readers = LOGIN_SERVERS.map((server) => server.open());
    return {
      read(entry, outlet) {
        const { _COMM, SYSLOG_IDENTIFIER, _UID = "0", _SYSTEMD_UNIT, _HOSTNAME, _PID, MESSAGE } = entry;
        const [command, program, unit] = [_COMM, SYSLOG_IDENTIFIER ?? _COMM, _SYSTEMD_UNIT].map(textOf);
        // The journal may not learn the name of a process that ends at once.
        const isWriter = (server: LoginServer): boolean =>
          server.program.test(program) && (command ? server.wrote(command, _UID === "0", unit) : _UID === "0");
        const read = readers[LOGIN_SERVERS.findIndex(isWriter)];
        if (!read) return outlet.passOver();
        const time = Number(textOf(entry.__REALTIME_TIMESTAMP) || Number.NaN);
        return sendLogins(read, time, `${textOf(_HOSTNAME)} ${textOf(_PID)}`, journalText(MESSAGE), outlet);
      },
    };
  },
};
