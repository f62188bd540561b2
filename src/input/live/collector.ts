import { createSocket, type RemoteInfo, type Socket } from "node:dgram";
import { once } from "node:events";
import { isIPv6 } from "node:net";
import { parseAddress } from "../../core/address.ts";
import { explainSystemError, InputError } from "../../core/errors.ts";
import type { ListenAddress } from "../../core/listen-address.ts";
import { isLoopback } from "../../core/loopback.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { ExportDecoder, type ExportOptions } from "../exports/export-decoder.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import { socketDrops } from "./socket-drops.ts";

/** Exporters send in bursts. The system may grant less. */
const RECEIVE_BUFFER_BYTES = 1 << 25;
const DROPS_POLL_MS = 1000;

const LOSSES = {
  refused: (from: string) => `Refused a datagram from ${from}, which --exporters does not name.`,
  malformed: (from: string) => `A datagram from ${from} is not sound NetFlow v5 or v9, IPFIX or sFlow v5.`,
  untemplated: (from: string) => `Skipped records from ${from}, whose template has not come yet.`,
};

function requirePermitList({ host }: ListenAddress, { exporters = [] }: ExportOptions): void {
  if (exporters.length > 0 || isLoopback(host)) return;
  throw new InputError(`anyone who can reach ${host} could feed Weir false flows; name the exporters with --exporters`);
}

/** Decodes each datagram, and tells of the first loss of each kind. */
function datagramTaker(outlet: RecordOutlet, options: ExportOptions & RunOptions) {
  const decoder = new ExportDecoder(outlet, options);
  const { counts } = outlet;
  const told = new Set<keyof typeof LOSSES>();
  const tellOnce = (loss: keyof typeof LOSSES, address: string): void => {
    if (!told.has(loss)) options.onNotice?.(`${LOSSES[loss](address)} Later ones are only counted.`);
    told.add(loss);
  };
  let sender: { name: string; addresses: Int32Array } | undefined;
  return (bytes: Buffer, { address, port }: RemoteInfo): void => {
    if (address !== sender?.name) sender = { name: address, addresses: parseAddress(address) ?? new Int32Array(4) };
    const { refusedDatagrams, malformedRecords, setsWithoutTemplate } = counts;
    const { addresses } = sender;
    const time = Date.now() * 1000;
    decoder.read({ time, addresses, sourcePort: port, bytes, payloadOffset: 0, payloadCaptured: bytes.length });
    if (counts.refusedDatagrams > refusedDatagrams) tellOnce("refused", address);
    if (counts.malformedRecords > malformedRecords) tellOnce("malformed", address);
    if (counts.setsWithoutTemplate > setsWithoutTemplate) tellOnce("untemplated", address);
  };
}

/** Gives a function that adds the socket's new drops to the counts. */
function dropCounter(socket: Socket, { counts }: RecordOutlet, { onNotice }: RunOptions): () => Promise<void> {
  const place = socket.address();
  let counted = 0;
  return async () => {
    const drops = await socketDrops(place);
    if (drops <= counted) return;
    if (counted === 0) onNotice?.("Exports came faster than they were read; raise net.core.rmem_max, or sample.");
    counts.kernelDrops = (counts.kernelDrops ?? 0) + drops - counted;
    counted = drops;
  };
}

/** Collects NetFlow, IPFIX and sFlow on one UDP port until `signal` aborts. */
export async function collectExports(
  place: ListenAddress,
  outlet: RecordOutlet,
  options: ExportOptions & RunOptions,
): Promise<void> {
  requirePermitList(place, options);
  const { signal, onNotice } = options;
  const socket = createSocket(isIPv6(place.host) ? "udp6" : "udp4");
  const take = datagramTaker(outlet, options);
  socket.on("message", (bytes, from) => {
    try {
      take(bytes, from);
    } catch (error) {
      socket.emit("error", error);
    }
  });
  try {
    await once(socket.bind(place.port, place.host), "listening");
    enlargeBuffer(socket);
    const { address, port } = socket.address();
    onNotice?.(`Listening for NetFlow, IPFIX and sFlow on ${isIPv6(address) ? `[${address}]` : address}:${port}.`);
    const countDrops = dropCounter(socket, outlet, options);
    const poll = setInterval(countDrops, DROPS_POLL_MS);
    await once(socket, "close", { signal })
      .finally(() => clearInterval(poll))
      .finally(countDrops);
  } catch (error) {
    if (!signal?.aborted) throw explainSystemError(error, `listen on ${place.host}, port ${place.port}`);
  } finally {
    socket.close();
  }
}

/** Linux grants what it can, but other systems refuse a size that is over their limit. */
function enlargeBuffer(socket: Socket, bytes = RECEIVE_BUFFER_BYTES): void {
  try {
    socket.setRecvBufferSize(bytes);
  } catch {
    if (bytes > socket.getRecvBufferSize()) enlargeBuffer(socket, bytes / 2);
  }
}
