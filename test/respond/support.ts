export function source(address, fields = {}) {
  return { address, share: 0.9, provedHandshake: true, takesPart: true, ...fields };
}

export function incident(fields = {}) {
  const start = Date.UTC(2026, 0, 2, 3, 4, 5) * 1000 + 123_456;
  return {
    ...{ id: "a1", state: "open", kind: "http-flood", service: "http", start, end: start + 2_000_000 },
    ...{ target: "192.0.2.10", protocol: 6, targetPort: 80, sources: [source("203.0.113.5")], sourceCount: 1 },
    ...{ conversations: 40, packets: 24_000, bytes: 2_400_000, packetsPerSecond: 12_000, score: 0.9876 },
    ...{ model: "test", reasons: ["6,000 requests a second"] },
    ...fields,
  };
}

export function report(fields = {}, response = {}) {
  return { incident: incident(fields), block: [], spared: [], enforced: false, ...response };
}

export function block(address, fields = {}) {
  const created = Date.now();
  return { address, origin: "detector", reason: "test", created, expires: created + 600_000, ...fields };
}
