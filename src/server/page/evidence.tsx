import { useState } from "preact/hooks";
import { countOf } from "../../core/format-count.ts";
import type { IncidentView } from "../api.ts";
import { download } from "./client.ts";
import { Fault, Snippet } from "./parts.tsx";

/** The server reads no capture by its path, so it offers only what the store holds, and otherwise the command. */
export function Evidence({ incident: { id, evidence } }: { incident: IncidentView }) {
  const [fault, setFault] = useState<string>();
  if (!evidence) return null;
  const save = (): Promise<void> =>
    download("incident/packets", { id }, `weir-${id}.pcap`).then(
      () => setFault(undefined),
      ({ message }: Error) => setFault(message),
    );
  return (
    <>
      <h4>Evidence {evidence.packets > 0 && <small>Packets hold payloads</small>}</h4>
      {evidence.packets > 0 ? (
        <button type="button" onClick={save}>
          Download {countOf(evidence.packets, "packet")}
        </button>
      ) : (
        <Snippet label="Extract" text={evidence.command} />
      )}
      <Fault lead="Not downloaded" fault={fault} />
    </>
  );
}
