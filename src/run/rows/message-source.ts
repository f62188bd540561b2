import type { Network } from "../../core/address.ts";
import { formatMicroseconds } from "../../core/time.ts";
import type { Message } from "../../input/messages/message.ts";
import { protocolName } from "../../input/packets/packet.ts";
import type { OutputColumn } from "../../table/write/row-encoder.ts";
import type { RowWriter } from "../../table/write/write-rows.ts";
import { readEnds } from "../../traffic/history/read-ends.ts";
import { NO_LABEL } from "./flow-rows.ts";
import { FlowIdentity } from "./identity.ts";
import type { Labeller } from "./label-rules.ts";
import type { MessageProfile } from "./message-profiles.ts";
import { observedRows } from "./observed-rows.ts";
import type { RowSource } from "./row-source.ts";

const COMMON: MessageProfile["columns"] = {
  ts: { text: ({ time }) => `${formatMicroseconds(time)}Z` },
  "id.orig_h": { text: ({ ends }) => ends.client },
  "id.orig_p": { whole: ({ ends }) => ends.clientPort || Number.NaN },
  "id.resp_h": { text: ({ ends }) => ends.server },
  "id.resp_p": { whole: ({ ends }) => ends.serverPort || Number.NaN },
  proto: { text: ({ ends }) => protocolName(ends.protocol).toLowerCase() },
};

/** Bytes that are not printable ASCII, a backslash that would pass for an escape, and the start of a spreadsheet's formula. */
const UNSAFE = /[^ -~]|\\(?=x)|^[=+@-]/g;

function escaped(text: string): string {
  // A search is far quicker than a replacement that finds nothing.
  if (text.search(UNSAFE) < 0) return text;
  return text.replace(UNSAFE, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

export function messageColumns({ columns }: MessageProfile): OutputColumn[] {
  const named = Object.entries({ ...COMMON, ...columns });
  return [
    ...named.map(([name, column]): OutputColumn => ({ name, type: "text" in column ? "text" : "whole" })),
    { name: "label", type: "text" },
  ];
}

function identityOf({ time, ends }: Message, identity: FlowIdentity): FlowIdentity {
  readEnds(ends, identity.addresses);
  const { protocol, clientPort: sourcePort, serverPort: destinationPort } = ends;
  return Object.assign(identity, { protocol, sourcePort, destinationPort, start: time, end: time });
}

export function messageSource(
  profile: MessageProfile,
  writer: RowWriter,
  labeller?: Labeller,
  proxies?: readonly Network[],
): RowSource {
  const columns = Object.values({ ...COMMON, ...profile.columns });
  const identity = new FlowIdentity();
  const { rows } = writer;
  return observedRows(writer, (endRow) => ({
    needs: [profile.type],
    proxies,
    onObservation(observation) {
      const message = observation as Message;
      for (const column of columns) {
        if ("text" in column) rows.text(escaped(column.text(message)));
        else rows.number(column.whole(message));
      }
      rows.text(labeller?.labelOf(identityOf(message, identity)) ?? NO_LABEL);
      endRow();
    },
  }));
}
