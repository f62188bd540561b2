import { createSocket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { hostname } from "node:os";
import { connect as connectTls } from "node:tls";
import { promisify } from "node:util";
import type { Counters } from "../../core/counters.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { formatMicroseconds } from "../../core/time.ts";
import { severityOf, toEveLine } from "../eve.ts";
import { RecurringFault } from "../recurring-fault.ts";
import type { IncidentReport, ReportSink } from "../report.ts";
import { Outbox, type OutboxLimits, type Receipt } from "./outbox.ts";
import { everyRecord, oncePerIncident, type Selection } from "./selection.ts";
import type { SyslogSettings } from "./settings.ts";
import { type NotifyFilter, parseFacility, parseSyslogAddress, parseSyslogFormat } from "./settings.ts";
import { summarise } from "./summary.ts";

/** EVE's severities 1 to 3 become error, warning and notice. Anything higher would be written to every terminal. */
const SEVERITY_OFFSET = 2;
/** What RFC 5424 asks every receiver to take. */
const MOST_TEXT_BYTES = 2048;
const KEEP_ALIVE_MS = 60_000;

/** Without a byte order mark, which many receivers would log as it is, the text must not depend on an encoding. */
function inAscii(text: string): string {
  return text.replace(/[^ -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function asLine(report: IncidentReport): string {
  const { title, facts, footer } = summarise(report);
  const told = facts.filter(({ label }) => !label.endsWith("filter"));
  return [title, footer, ...told.map(({ label, text }) => `${label}: ${text.replaceAll("\n", "; ")}`)].join(" | ");
}

/** RFC 5424 messages, in datagrams (RFC 5426) or with their lengths before them on TCP (RFC 6587) and TLS (RFC 5425). */
export class Syslog implements ReportSink {
  private readonly server: ReturnType<typeof parseSyslogAddress>;
  private readonly facility: number;
  private readonly asEve: boolean;
  private readonly select: Selection;
  private readonly outbox: Outbox;
  private stream?: Socket;

  constructor(settings: SyslogSettings & NotifyFilter, { onNotice }: RunOptions = {}, limits?: Partial<OutboxLimits>) {
    this.server = parseSyslogAddress(settings.syslog ?? "");
    this.facility = parseFacility(settings.syslogFacility);
    this.asEve = parseSyslogFormat(settings.syslogFormat) === "eve";
    this.select = (this.asEve ? everyRecord : oncePerIncident)(settings);
    const send = this.server.scheme === "udp" ? this.sendDatagram : this.sendFrame;
    this.outbox = new Outbox(send.bind(this), new RecurringFault(`log to ${settings.syslog}`, onNotice), limits);
  }

  get counters(): Counters {
    return { syslogDeliveries: this.outbox.delivered, syslogLosses: this.outbox.lost };
  }

  write(report: IncidentReport): void {
    const key = this.select(report);
    if (key === undefined) return;
    const { incident } = report;
    const priority = 8 * this.facility + severityOf(incident) + SEVERITY_OFFSET;
    const host = hostname().replace(/[^!-~]/g, "") || "-";
    const header = `<${priority}>1 ${formatMicroseconds(incident.end)}Z ${host} weir ${process.pid} incident -`;
    const message = inAscii(`${header} ${this.asEve ? toEveLine(report) : asLine(report)}`);
    this.outbox.add(key, this.asEve ? message : message.slice(0, MOST_TEXT_BYTES));
  }

  async close(): Promise<void> {
    await this.outbox.close();
    this.stream?.end().unref();
  }

  private async sendDatagram(message: string): Promise<Receipt> {
    const { address, family } = await lookup(this.server.host);
    const socket = createSocket(family === 6 ? "udp6" : "udp4");
    const send = promisify<string, number, string, number>(socket.send.bind(socket));
    await send(message, this.server.port, address).finally(() => socket.close());
    return {};
  }

  private async sendFrame(message: string, signal: AbortSignal): Promise<Receipt> {
    const kept = this.stream?.readyState === "open" ? this.stream : undefined;
    const stream = kept ?? this.connect();
    this.stream = stream;
    const stop = (): void => void stream.destroy(new Error("given up"));
    signal.addEventListener("abort", stop);
    if (!kept) await once(stream, this.server.scheme === "tls" ? "secureConnect" : "connect");
    await promisify<string, void>(stream.write.bind(stream))(`${message.length} ${message}`);
    return {};
  }

  private connect(): Socket {
    const { scheme, host, port } = this.server;
    const stream =
      scheme === "tls" ? connectTls({ host, port, servername: isIP(host) ? "" : host }) : connect(port, host);
    // Reading is how the server's close is noticed, before a message is written to a dead connection.
    return stream
      .setKeepAlive(true, KEEP_ALIVE_MS)
      .on("error", () => {})
      .resume();
  }
}
