import type { JsonFormat, TextFormat } from "../log-format.ts";
import { logTime } from "../log-times.ts";
import { bytesOf, textOf } from "../members.ts";
import { SshdLog } from "./sshd.ts";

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
const SSHD = /^(?:\/usr\/s?bin\/)?sshd(?:-session|-auth)?$/;

/** Syslog's files, and what journalctl prints in the short forms that start with a date. */
export const SYSLOG: TextFormat = {
  gives: ["login"],
  isServerLog: true,
  advice: "each line must start with its time and host, as syslog writes it, and sshd must log addresses",
  open() {
    const sshd = new SshdLog();
    return (line, outlet) => {
      const [, time, host, program, process = "", text] = LINE.exec(line) ?? RFC_5424_LINE.exec(line) ?? [];
      if (!time) return REMARK.test(line) ? outlet.passOver() : undefined;
      return SSHD.test(program) ? sshd.read(logTime(time), `${host} ${process}`, text, outlet) : outlet.passOver();
    };
  },
};

/** `journalctl -o json`. A program chooses its own identifier, but the members that start with _ are the journal's word. */
export const JOURNAL: JsonFormat = {
  gives: ["login"],
  isServerLog: true,
  advice: "use what journalctl -o json prints",
  claims: (entry) => "__REALTIME_TIMESTAMP" in entry,
  open() {
    const sshd = new SshdLog();
    return {
      read(entry, outlet) {
        const { _COMM, SYSLOG_IDENTIFIER, _UID = "0", _HOSTNAME, _PID, MESSAGE, __REALTIME_TIMESTAMP: time } = entry;
        if (!SSHD.test(textOf(_COMM ?? SYSLOG_IDENTIFIER)) || _UID !== "0") return outlet.passOver();
        return sshd.read(
          Number(textOf(time) || Number.NaN),
          `${textOf(_HOSTNAME)} ${textOf(_PID)}`,
          bytesOf(MESSAGE),
          outlet,
        );
      },
    };
  },
};
