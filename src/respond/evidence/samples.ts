import type { Store } from "../store/store.ts";

const MOST_BYTES = 256 * 2 ** 20;

/** Replaces the incident's sample. The samples that were saved first give way when all are too large. */
export function saveSample({ database }: Store, id: string, packets: number, pcap: Buffer): void {
  database.transaction(() => {
    // Text, since the library takes no bytes among other values.
    const values = [id, packets, pcap.length, pcap.toString("base64")];
    database.run("INSERT OR REPLACE INTO samples SELECT id, ?2, ?3, ?4 FROM incidents WHERE id = ?1", ...values);
    database.run(
      `DELETE FROM samples WHERE rowid IN (SELECT place FROM
         (SELECT rowid AS place, sum(bytes) OVER (ORDER BY rowid DESC) AS total FROM samples) WHERE total > ${MOST_BYTES})`,
    );
  });
}

/** How many of the incident's packets the store holds. */
export function countSampled({ database }: Store, id: string): number {
  return database.objects<number>("SELECT packets FROM samples WHERE incident_id = ?", id)[0] ?? 0;
}

/** As a pcap file. */
export function readSample({ database }: Store, id: string): Buffer | undefined {
  const [text] = database.objects<string>("SELECT json_quote(pcap) FROM samples WHERE incident_id = ?", id);
  return text === undefined ? undefined : Buffer.from(text, "base64");
}
