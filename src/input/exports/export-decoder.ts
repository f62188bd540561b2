import { formatAddress, type Network } from "../../core/address.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { Fragment, type Packet, Protocol, SOURCE } from "../packets/packet.ts";
import { viewOf } from "../packets/view-of.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import { isNetflow5, readNetflow5 } from "./netflow5.ts";
import { SamplingCheck } from "./sampling-check.ts";
import { isSflow, SflowDecoder } from "./sflow.ts";
import { IPFIX, isTemplated, NETFLOW_9, TemplatedDecoder } from "./templated.ts";

const NETFLOW_5 = 5;
/** sFlow's version takes four bytes, so its first two are zero. */
const SFLOW = 0;

export interface ExportOptions {
  /** Only datagrams from these addresses are read. By default, all are. */
  readonly exporters?: readonly Network[];
  /** The rate of exporters that sample and do not say so, or state one that cannot be right: one packet in this many. */
  readonly sampling?: number;
}

/** The parts of a `Packet` that a socket can supply too. */
export interface Datagram extends Pick<Packet, "time" | "sourcePort" | "bytes" | "payloadOffset" | "payloadCaptured"> {
  readonly addresses: Int32Array;
}

/** Whether a packet is a NetFlow, IPFIX or sFlow datagram, by its structure and on any port. */
export function isExport(packet: Packet): boolean {
  const { payloadOffset: at, payloadCaptured, payloadLength, fragment } = packet;
  if (packet.protocol !== Protocol.udp || fragment === Fragment.later || payloadCaptured < 4) return false;
  const view = viewOf(packet.bytes);
  // A first fragment's UDP header has the size of the whole datagram.
  const length = fragment === Fragment.first ? view.getUint16(at - 4) - 8 : payloadLength;
  const version = view.getUint16(at);
  if (version === NETFLOW_5) return isNetflow5(view, at, at + payloadCaptured, length);
  if (version === SFLOW) return isSflow(view, at, at + payloadCaptured);
  return (version === NETFLOW_9 || version === IPFIX) && isTemplated(view, at, at + payloadCaptured, length);
}

/** Reads datagrams of any of the four protocols, from any number of exporters. */
export class ExportDecoder {
  private readonly templated: TemplatedDecoder;
  private readonly sflow: SflowDecoder;

  constructor(
    private readonly outlet: RecordOutlet,
    private readonly options: ExportOptions & Pick<RunOptions, "onNotice"> = {},
  ) {
    this.templated = new TemplatedDecoder(outlet, new SamplingCheck(options.sampling, options.onNotice));
    this.sflow = new SflowDecoder(outlet);
  }

  read({ time, addresses, sourcePort, bytes, payloadOffset: start, payloadCaptured }: Datagram): void {
    const { outlet } = this;
    const { exporters = [], sampling = 1 } = this.options;
    if (exporters.length > 0 && !exporters.some((network) => network.contains(addresses, SOURCE))) {
      outlet.counts.refusedDatagrams++;
      return;
    }
    const view = viewOf(bytes);
    const end = start + payloadCaptured;
    const version = payloadCaptured < 4 ? -1 : view.getUint16(start);
    const exporter = formatAddress(addresses, SOURCE);
    if (version === NETFLOW_5) readNetflow5(view, start, end, outlet, sampling, exporter);
    else if (version === SFLOW) this.sflow.read(bytes, start, end, time);
    else if (version !== NETFLOW_9 && version !== IPFIX) outlet.reject();
    else this.templated.read(view, start, end, exporter, sourcePort);
  }
}
