import assert from "node:assert/strict";
import { SERVER } from "../rig/network.ts";
import { scenario } from "../scenario.ts";
import { bareHost } from "../servers/plain.ts";

export const packages = ["aria2", "mktorrent", "opentracker"];

export const scenarios = [
  scenario("bittorrent", bareHost, { runs: 5, seconds: [50, 90], ipv4Only: true, snapLength: 256 }, async (run) => {
    const [tracker, port] = [run.port("tracker", 6969), run.port("bittorrent", 6881, [51413])];
    const { peers, megabytes } = run.note({ peers: run.whole(4, 14), megabytes: run.whole(4, 16) });
    await run.server.sh(`mkdir -m 755 /srv/tracker server; head -c ${megabytes}M /dev/urandom > server/image
      mktorrent -a http://${SERVER}:${tracker}/announce -o image.torrent server/image
      aria2c -S image.torrent | awk '/Info Hash/ { print $3 }' > /srv/tracker/allowed`);
    await run.server.serve(`opentracker -p ${tracker} -d /srv/tracker -u nobody -w allowed`, { ready: tracker });
    const aria2 = (folder: string, listening: number): string =>
      `aria2c -V -d ${folder} --listen-port=${listening} --dht-listen-port=${listening} --dht-file-path=${folder}/dht \\
        --dht-entry-point=${SERVER}:${port} --async-dns=false --bt-tracker-interval=10 --seed-ratio=0 --max-upload-limit=1M image.torrent`;
    await run.server.serve(aria2("server", port), { ready: port });
    await run.clients(peers, (peer) =>
      peer.runFor(run.seconds * run.between(0.4, 1), aria2(peer.name, run.whole(7000, 60_000))),
    );
    assert.match(await run.server.sh("du -sk client* | sort -n | tail -1"), /^\d{3,}/);
    run.expectPackets(`src host ${run.server.address} and greater 1000`, 100);
  }),
];
