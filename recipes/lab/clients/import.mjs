// Sends records to an API, a few at a time: URL LANES RATE KEEP_ALIVE RECORDS, where RECORDS is "orders" or "accounts".
import { once } from "node:events";
import { Agent, request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const [url, lanes, rate, keepAlive, records] = process.argv.slice(2);
const agent = new Agent({ keepAlive: keepAlive === "true" });
const start = Date.now();
let sent = 0;

async function lane() {
  for (;;) {
    const id = sent++;
    await sleep(start + (1000 * id) / Number(rate) - Date.now());
    const record = records === "orders" ? { id, item: "lamp" } : { name: `staff${id}`, password: `first-${id}` };
    const headers = { "content-type": "application/json" };
    const call = request(`${url}/app/orders/1`, { agent, headers, method: "POST" }).end(JSON.stringify(record));
    const [response] = await once(call, "response");
    await once(response.resume(), "end");
  }
}

await Promise.all(Array.from({ length: Number(lanes) }, lane));
