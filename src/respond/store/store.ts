import { isIpv4, Network } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import type { TrafficSecond } from "../../traffic/traffic-totals.ts";
import type { Block } from "../blocking/block.ts";
import type { IncidentReport, ReportedIncident } from "../report.ts";
import { BLOCK_COLUMNS, type BlockRow, blockOf, rowOf } from "./block-rows.ts";
import { type Database, type OpenStoreOptions, openDatabase } from "./database.ts";
import { type DetectorStatus, STATUS_LIFE_MS } from "./detector-status.ts";
import { IncidentIndex } from "./incident-index.ts";
import { isIntactReport, isIntactStatus } from "./intact.ts";

const MOST_INCIDENTS = 100_000;
const MOST_ENDED_BLOCKS = 100_000;
const MOST_TRAFFIC_SECONDS = 7 * 86_400;
/** A fleet's most sensors, and as many other members. */
const MOST_DETECTORS = 20_000;
const END_OF_TIME = Number.MAX_SAFE_INTEGER;
const IN_FORCE = "lifted IS NULL AND expires > ?1";

function trafficRows(seconds: readonly TrafficSecond[]): string {
  return JSON.stringify(seconds.map(({ time, packets, bytes }) => [Math.floor(time / SECOND), packets, bytes]));
}

/** Microseconds since 1970, on the traffic's clock. */
export interface TimeSpan {
  readonly from?: number;
  readonly to?: number;
}

/** Incidents, blocks and traffic totals. Any number of processes may read and write one store at once. */
export class Store {
  readonly index: IncidentIndex;

  constructor(readonly database: Database) {
    this.index = new IncidentIndex(database);
  }

  /** Keeps each incident's latest report. `run` is that of the detector that will close them. */
  saveIncidents(reports: Iterable<IncidentReport>, run?: string): void {
    this.database.transaction(() => {
      for (const report of reports) {
        const { id, start, end } = report.incident;
        const sql = "INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?)";
        this.database.run(sql, id, Math.floor(start), Math.floor(end), Date.now(), JSON.stringify(report));
        this.index.add(report.incident, run);
      }
    });
  }

  /** Those that overlap the span, latest first. `recordedSince`, in milliseconds, picks out what has changed. */
  incidents(query: TimeSpan & { limit?: number; recordedSince?: number } = {}): IncidentReport[] {
    const { from = 0, to = END_OF_TIME, recordedSince = 0, limit = 1000 } = query;
    const reports = this.database.objects<IncidentReport>(
      `SELECT report FROM incidents WHERE end_time >= ? AND start_time <= ? AND recorded >= ?
       ORDER BY end_time DESC LIMIT ?`,
      ...[from, to, recordedSince, limit],
    );
    return reports.filter(isIntactReport);
  }

  /** The ids of those that overlap the span, latest first. */
  incidentIds({ from = 0, to = END_OF_TIME, limit }: TimeSpan & { limit: number }): string[] {
    const sql =
      "SELECT json_quote(id) FROM incidents WHERE end_time >= ? AND start_time <= ? ORDER BY end_time DESC LIMIT ?";
    return this.database.objects(sql, from, to, limit);
  }

  incident(id: string): IncidentReport | undefined {
    return this.database.objects<IncidentReport>("SELECT report FROM incidents WHERE id = ?", id).find(isIntactReport);
  }

  reported(): ReportedIncident[] {
    return this.database.objects(
      `SELECT json_object('id', id, 'start', start_time, 'end', end_time, 'kind', report ->> '$.incident.kind',
         'target', report ->> '$.incident.target', 'source', report ->> '$.incident.sources[0].address',
         'state', report ->> '$.incident.state') FROM incidents WHERE json_valid(report)`,
    );
  }

  countIncidents({ from = 0, to = END_OF_TIME }: TimeSpan = {}): number {
    // The index alone answers for those that end within the span, so few rows are read.
    const sql = "SELECT count(*) FROM incidents WHERE end_time >= ?1 AND (end_time <= ?2 OR +start_time <= ?2)";
    return this.database.objects<number>(sql, from, to)[0];
  }

  /** From the earliest to the latest traffic or incident; undefined if there is neither. */
  extent(): Required<TimeSpan> | undefined {
    const [[from, to]] = this.database.objects<(number | null)[]>(
      `SELECT json_array(min(time), max(time)) FROM (
         SELECT min(second) * 1000000 AS time FROM traffic UNION ALL SELECT (max(second) + 1) * 1000000 FROM traffic
         UNION ALL SELECT * FROM (SELECT start_time FROM incidents ORDER BY end_time LIMIT 1)
         UNION ALL SELECT max(end_time) FROM incidents)`,
    );
    return from === null || to === null ? undefined : { from, to };
  }

  /** Rises by one with each change to the blocks, so that an enforcer notices another process's. */
  get blockRevision(): number {
    return this.database.objects<number>("SELECT revision FROM block_revision")[0];
  }

  /** Gives the new revision. An extension that crosses with an operator's removal does not undo it. */
  saveBlocks(blocks: readonly Block[]): number {
    return this.database.transaction(() => {
      this.database.run(
        `INSERT INTO blocks (${BLOCK_COLUMNS}) SELECT ${BLOCK_COLUMNS.map((_, at) => `value ->> ${at}`)}
         FROM json_each(?) WHERE true
         ON CONFLICT DO UPDATE SET origin = excluded.origin, reason = excluded.reason, lifted = excluded.lifted,
           incident_id = excluded.incident_id, offences = excluded.offences, created = excluded.created,
           expires = excluded.expires
         WHERE blocks.lifted IS NULL OR excluded.created >= blocks.lifted`,
        JSON.stringify(blocks.map(rowOf)),
      );
      return this.nextBlockRevision();
    });
  }

  /** Takes back a removal, and leaves all else of its blocks as it was. Gives the new revision. */
  restoreBlocks(address: string, lifted: number): number {
    return this.database.transaction(() => {
      this.database.run("UPDATE blocks SET lifted = NULL WHERE address = ? AND lifted = ?", address, lifted);
      return this.nextBlockRevision();
    });
  }

  /** Those in force, newest first. With `endedSince`, in milliseconds, also those that expired or were lifted since. */
  blocks({ endedSince = Date.now() }: { endedSince?: number } = {}): Block[] {
    return this.selectBlocks("coalesce(lifted, expires) > ? ORDER BY created DESC, address, port", endedSince);
  }

  /** Those in force and those lifted since `liftedSince`, in no order. */
  standingBlocks(liftedSince: number): Block[] {
    return this.selectBlocks(`(${IN_FORCE}) OR lifted > ?2`, Date.now(), liftedSince);
  }

  /** The records of these ranges, even of blocks that have ended. */
  blocksOn(addresses: readonly string[]): Block[] {
    return this.selectBlocks("address IN (SELECT value FROM json_each(?))", JSON.stringify(addresses));
  }

  /** The records of the blocks that an incident has led to, ended ones too. */
  blocksFrom(incidentId: string): Block[] {
    return this.selectBlocks("incident_id = ?", incidentId);
  }

  /** The records of the blocks that cover any part of a range, ended ones too; newest first. */
  blocksOver(range: Network): Block[] {
    return this.blocksOn(this.rangesOverlapping(range)).sort((a, b) => b.created - a.created);
  }

  /** How many are in force. */
  countBlocks(): number {
    return this.database.objects<number>(`SELECT count(*) FROM blocks WHERE ${IN_FORCE}`, Date.now())[0];
  }

  /** How many ranges an incident's blocks cover now; with `asOf`, by the changes made until then. */
  countBlockedBy(incidentId: string, asOf = END_OF_TIME): number {
    const sql = `SELECT count(DISTINCT address) FROM blocks
      WHERE incident_id = ?1 AND +expires > ?2 AND created <= ?3 AND (lifted IS NULL OR lifted > ?3)`;
    return this.database.objects<number>(sql, incidentId, Date.now(), asOf)[0];
  }

  /**
   * The newest blocks in force that match, and how many there are in all. An address or range matches the blocks that
   * overlap it; other text, those whose address, origin or reason holds it. Those lifted since `liftedSince` count too.
   */
  findBlocks(text: string, limit: number, liftedSince = END_OF_TIME): { blocks: Block[]; count: number } {
    const range = Network.tryParse(text);
    const match = range
      ? "address IN (SELECT value FROM json_each(?3))"
      : "(?3 = '' OR instr(lower(address || ' ' || origin || ' ' || reason), lower(?3)))";
    const matching = `expires > ?1 AND (lifted IS NULL OR lifted > ?2) AND ${match}`;
    const wanted = range ? JSON.stringify(this.rangesOverlapping(range)) : text;
    const values = [Date.now(), liftedSince, wanted];
    return {
      blocks: this.selectBlocks(`${matching} ORDER BY created DESC, address, port LIMIT ?4`, ...values, limit),
      count: this.database.objects<number>(`SELECT count(*) FROM blocks WHERE ${matching}`, ...values)[0],
    };
  }

  /**
   * Replaces the input's totals for these seconds, and the very same totals under any other name. So a capture that is
   * read twice counts once, even if it has been copied, packed or piped.
   */
  saveTraffic(input: string, seconds: readonly TrafficSecond[]): void {
    this.database.transaction(() => {
      this.database.run(
        `DELETE FROM traffic WHERE (second, packets, bytes) IN (SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?))`,
        trafficRows(seconds),
      );
      this.setTraffic(input, seconds);
    });
  }

  /** Replaces this input's totals alone. Sensors that share a load often count the same in a second. */
  setTraffic(input: string, seconds: readonly TrafficSecond[]): void {
    this.writeTraffic(input, seconds, "packets = excluded.packets, bytes = excluded.bytes");
  }

  /** Adds to the input's totals, so that many sensors can share one input. */
  addTraffic(input: string, seconds: readonly TrafficSecond[]): void {
    this.writeTraffic(input, seconds, "packets = packets + excluded.packets, bytes = bytes + excluded.bytes");
  }

  /** Totals of all inputs for each step of `stepSeconds`, in time order. Silent steps are left out. */
  traffic({ from = 0, to = END_OF_TIME, stepSeconds = 1 }: TimeSpan & { stepSeconds?: number } = {}): TrafficSecond[] {
    return this.database.objects(
      `SELECT json_object('time', step * 1000000, 'packets', sum(packets), 'bytes', sum(bytes))
       FROM (SELECT second - second % CAST(? AS INTEGER) AS step, * FROM traffic WHERE second BETWEEN ? AND ?)
       GROUP BY step ORDER BY step`,
      ...[Math.max(1, stepSeconds), Math.floor(from / SECOND), Math.floor(to / SECOND)],
    );
  }

  saveStatus(status: DetectorStatus): void {
    const sql = "INSERT OR REPLACE INTO detectors VALUES (?, ?, ?)";
    // A trial run on the same interface must not hide the detector that is blocking there.
    const acting = status.firewall ? "(blocking)" : status.upstream && "(announcing)";
    const key = [status.machine, status.role, status.input, acting].filter(Boolean).join(" ");
    this.database.run(sql, key, status.updated, JSON.stringify(status));
  }

  /** Latest first. */
  statuses(): DetectorStatus[] {
    return this.database
      .objects<DetectorStatus>("SELECT status FROM detectors ORDER BY updated DESC")
      .filter(isIntactStatus);
  }

  /** The retention that a run last asked for, or 0 if none has. */
  get retentionSeconds(): number {
    return this.database.objects<number>("SELECT coalesce(max(seconds), 0) FROM retention")[0];
  }

  saveRetention(seconds: number): void {
    this.database.run("UPDATE retention SET seconds = ?", seconds);
  }

  /** Deletes what was recorded over `retentionSeconds` ago, and the oldest of whatever is over its limit. */
  prune(retentionSeconds: number): void {
    const now = Date.now();
    const oldest = now - retentionSeconds * 1000;
    const nthLatest = (column: string, table: string, most: number): string =>
      `coalesce((SELECT ${column} FROM ${table} ORDER BY ${column} DESC LIMIT 1 OFFSET ${most}), -1)`;
    const { database } = this;
    database.transaction(() => {
      const incident = nthLatest("recorded", "incidents", MOST_INCIDENTS);
      // A marked incident is what calibration learns from, so it stays.
      const marked = "SELECT id FROM incident_index WHERE mark NOT NULL";
      database.run(`DELETE FROM incidents WHERE recorded <= max(?, ${incident}) AND id NOT IN (${marked})`, oldest);
      database.run("DELETE FROM ignore_rules WHERE expires <= ?", oldest);
      const block = nthLatest("expires", "blocks WHERE expires < ?2", MOST_ENDED_BLOCKS);
      database.run(`DELETE FROM blocks WHERE expires <= max(?1, ${block}) OR lifted <= ?1`, oldest, now);
      // By when it was stored, since a capture's own times may be years off either way.
      database.run("DELETE FROM traffic WHERE recorded <= ?", oldest);
      database.run(
        `DELETE FROM traffic WHERE (recorded, second) <=
           (SELECT recorded, second FROM traffic ORDER BY recorded DESC, second DESC LIMIT 1 OFFSET ${MOST_TRAFFIC_SECONDS})`,
      );
      // Recordings share one history, whose time is their own. Each live input has another, which outlasts the input.
      database.run(
        "DELETE FROM history WHERE input IN (SELECT input FROM history WHERE input != '' GROUP BY input HAVING max(time) <= ?)",
        oldest * 1000,
      );
      // The last one that blocked stays, since its allow list and table still hold for `weir blocks`.
      database.run(
        `DELETE FROM detectors WHERE updated <= max(?, ${nthLatest("updated", "detectors", MOST_DETECTORS)})
         AND input IS NOT (SELECT input FROM detectors WHERE status ->> 'firewall' NOT NULL ORDER BY updated DESC)`,
        now - STATUS_LIFE_MS,
      );
    });
  }

  close(): void {
    this.database.close();
  }

  private nextBlockRevision(): number {
    this.database.run("UPDATE block_revision SET revision = revision + 1");
    return this.blockRevision;
  }

  /** The ranges on which a block could overlap this one. */
  private rangesOverlapping(range: Network): string[] {
    const wider = range.supernets().map(String);
    if (range.prefixBits === 128) return wider;
    // The leading parts that all of its addresses share narrow the reading down.
    const start = isIpv4(range.words) ? `${range}`.split(".", (range.prefixBits - 96) >> 3).join(".") : "";
    const sql = "SELECT json_group_array(DISTINCT address) FROM blocks WHERE address BETWEEN ?1 AND ?1 || '~'";
    const [near] = this.database.objects<string[]>(sql, start);
    return [...wider, ...near.filter((address) => Network.tryParse(address)?.overlaps(range))];
  }

  /** As one JSON value, since the library takes longer over each row than SQLite does. */
  private selectBlocks(condition: string, ...values: (string | number)[]): Block[] {
    const [rows] = this.database.objects<BlockRow[]>(
      `SELECT json_group_array(json_array(${BLOCK_COLUMNS}))
       FROM (SELECT * FROM blocks WHERE ${condition})`,
      ...values,
    );
    return rows.map(blockOf);
  }

  private writeTraffic(input: string, seconds: readonly TrafficSecond[], update: string): void {
    this.database.run(
      `INSERT INTO traffic SELECT value ->> 0, ?, value ->> 1, value ->> 2, ? FROM json_each(?) WHERE true
       ON CONFLICT DO UPDATE SET ${update}, recorded = excluded.recorded`,
      input,
      Date.now(),
      trafficRows(seconds),
    );
  }
}

export async function openStore(path: string, options: OpenStoreOptions = {}): Promise<Store> {
  return new Store(await openDatabase(path, options));
}
