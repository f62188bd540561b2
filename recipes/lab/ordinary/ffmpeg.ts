import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { scenario } from "../scenario.ts";
import { udpSink } from "../servers/plain.ts";
import { expectRequests, web } from "../servers/web.ts";
import { SITE } from "../servers/web-site.ts";

export const packages = ["ffmpeg"];

const FFMPEG = "ffmpeg -nostdin -v error";

async function makeClip(run: Run, mostKilobits: number): Promise<string> {
  const { kilobits } = run.note({ kilobits: run.whole(400, mostKilobits) });
  await run.server.sh(
    `${FFMPEG} -f lavfi -i testsrc2=size=640x360:duration=4,noise=alls=30:allf=t -c:v mpeg2video -b:v ${kilobits}k clip.ts`,
  );
  return "-stream_loop -1 -i clip.ts -c copy";
}

export const scenarios = [
  scenario("video-over-udp", udpSink("video", 5004), { runs: 4, snapLength: 128 }, async (run, { port }) => {
    const output = run.pick([
      `-f mpegts udp://${SERVER}:${port}?pkt_size=1316`,
      `-f rtp_mpegts rtp://${SERVER}:${port}`,
    ]);
    const clip = await makeClip(run, 8000);
    await run.clients(run.whole(1, 3), (camera) => camera.runFor(run.seconds, `${FFMPEG} -re ${clip} ${output}`));
    run.expectPackets(`udp dst port ${port}`, 500);
  }),
  scenario("calls-over-rtp", udpSink("rtp", 10_000), { runs: 3 }, async (run, { port }) => {
    const call = `${FFMPEG} -re -f lavfi -i sine=sample_rate=8000:samples_per_frame=160 -c:a pcm_mulaw -f rtp rtp://${SERVER}:${port}`;
    await run.clients(run.whole(1, 8), (phone) => phone.runFor(run.seconds, call));
    run.expectPackets(`udp dst port ${port}`, 500);
  }),
  scenario("hls", web(), { runs: 3, snapLength: 512 }, async (run, site) => {
    await run.server.sh(
      `${FFMPEG} ${await makeClip(run, 2500)} -t 100 -hls_time ${run.pick([1, 2, 4])} -hls_list_size 0 ${SITE}/live.m3u8`,
    );
    await run.clients(run.whole(1, 4), (viewer) =>
      viewer.runFor(run.seconds, `${FFMPEG} -re -i ${site.url}/live.m3u8 -c copy -f null -`),
    );
    expectRequests(run, site, 4);
  }),
];
