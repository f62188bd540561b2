/** Step N takes a database from version N to N + 1. A released step never changes. */
export const MIGRATIONS = [
  `CREATE TABLE incidents (
     id TEXT PRIMARY KEY, start_time INTEGER NOT NULL, end_time INTEGER NOT NULL,
     recorded INTEGER NOT NULL, report TEXT NOT NULL);
   CREATE INDEX incidents_by_end ON incidents (end_time);
   CREATE INDEX incidents_by_recorded ON incidents (recorded);
   CREATE TABLE blocks (
     address TEXT PRIMARY KEY, origin TEXT NOT NULL, reason TEXT NOT NULL, incident_id TEXT,
     created INTEGER NOT NULL, expires INTEGER NOT NULL, lifted INTEGER) WITHOUT ROWID;
   CREATE INDEX blocks_by_expiry ON blocks (expires);
   CREATE TABLE block_revision (revision INTEGER NOT NULL);
   INSERT INTO block_revision VALUES (0);
   CREATE TABLE traffic (
     second INTEGER NOT NULL, input TEXT NOT NULL, packets INTEGER NOT NULL, bytes INTEGER NOT NULL,
     PRIMARY KEY (second, input)) WITHOUT ROWID;
   CREATE TABLE detectors (input TEXT PRIMARY KEY, updated INTEGER NOT NULL, status TEXT NOT NULL);`,
  `CREATE TABLE history (
     input TEXT NOT NULL, name TEXT NOT NULL, number INTEGER NOT NULL, time INTEGER NOT NULL, page TEXT NOT NULL,
     PRIMARY KEY (input, name, number));`,
  `CREATE TABLE service_blocks (
     address TEXT NOT NULL, protocol TEXT NOT NULL DEFAULT '', port INTEGER NOT NULL DEFAULT 0,
     target TEXT NOT NULL DEFAULT '', origin TEXT NOT NULL, reason TEXT NOT NULL, incident_id TEXT, offences INTEGER,
     created INTEGER NOT NULL, expires INTEGER NOT NULL, lifted INTEGER,
     PRIMARY KEY (address, protocol, port, target)) WITHOUT ROWID;
   INSERT INTO service_blocks (address, origin, reason, incident_id, created, expires, lifted) SELECT * FROM blocks;
   DROP TABLE blocks;
   ALTER TABLE service_blocks RENAME TO blocks;
   CREATE INDEX blocks_by_expiry ON blocks (expires);`,
  `ALTER TABLE traffic ADD COLUMN recorded INTEGER NOT NULL DEFAULT 0;
   UPDATE traffic SET recorded = unixepoch() * 1000;
   CREATE INDEX traffic_by_recorded ON traffic (recorded, second);`,
  `CREATE TABLE incident_index (
     number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, start_time INTEGER NOT NULL, end_time INTEGER NOT NULL,
     kind TEXT NOT NULL, closed INTEGER NOT NULL, run TEXT, mark TEXT);
   CREATE INDEX index_by_start ON incident_index (start_time, end_time, kind);
   CREATE INDEX index_of_marked ON incident_index (mark, id) WHERE mark NOT NULL;
   CREATE INDEX index_of_unclosed ON incident_index (run) WHERE NOT closed;
   CREATE TABLE incident_terms (
     incident INTEGER NOT NULL, term TEXT NOT NULL, culprit INTEGER NOT NULL, PRIMARY KEY (incident, term)) WITHOUT ROWID;
   CREATE INDEX terms_by_text ON incident_terms (term);
   CREATE TRIGGER forget_incident AFTER DELETE ON incidents BEGIN
     DELETE FROM incident_terms WHERE incident = (SELECT number FROM incident_index WHERE id = old.id);
     DELETE FROM incident_index WHERE id = old.id;
   END;
   CREATE TABLE unindexed AS SELECT id FROM incidents;
   CREATE INDEX blocks_by_incident ON blocks (incident_id);
   CREATE TABLE ignore_rules (
     id INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT NOT NULL, reason TEXT NOT NULL, created INTEGER NOT NULL,
     expires INTEGER, hidden INTEGER NOT NULL DEFAULT 0, last_hidden INTEGER);`,
  `CREATE TABLE upstream (
     incident_id TEXT NOT NULL, rule TEXT NOT NULL, ends INTEGER NOT NULL, announcement TEXT NOT NULL,
     PRIMARY KEY (incident_id, rule)) WITHOUT ROWID;`,
  `CREATE TABLE samples (incident_id TEXT NOT NULL UNIQUE, packets INTEGER NOT NULL, bytes INTEGER NOT NULL, pcap TEXT NOT NULL);
   CREATE TRIGGER forget_sample AFTER DELETE ON incidents BEGIN DELETE FROM samples WHERE incident_id = old.id; END;`,
  `CREATE TABLE retention (seconds REAL NOT NULL);
   INSERT INTO retention
     SELECT coalesce(max(CAST(status ->> 'retentionSeconds' AS REAL)), 0) FROM detectors WHERE json_valid(status);`,
];
