import { put } from "../rig/sandbox.ts";
import { scenario } from "../scenario.ts";
import { makeFiles } from "../servers/files.ts";
import { expectRequests, web } from "../servers/web.ts";
import { SITE } from "../servers/web-site.ts";
import { IN_NEW_FOLDER, routine } from "../stories/routine.ts";

export const packages = ["python3-pip", "zip"];

export const scenarios = [
  // pip asks every index for every package, so a company's own index answers mostly with 404.
  scenario("two-indexes", web(), { runs: 4 }, async (run, site) => {
    const names = Array.from({ length: run.whole(15, 60) }, (_, at) => `library${at}`);
    for (const name of names) {
      makeFiles(run, `/srv/wheels/${name}/${name}`, 2, 60_000);
      put(`/srv/wheels/${name}/${name}-1.dist-info/METADATA`, `Metadata-Version: 2.1\nName: ${name}\nVersion: 1`);
      put(`/srv/wheels/${name}/${name}-1.dist-info/WHEEL`, "Wheel-Version: 1.0");
    }
    await run.server.sh(`for name in ${names.join(" ")}; do
      mkdir -p ${SITE}/mirror/$name; cd /srv/wheels/$name; zip -qr ${SITE}/mirror/$name/$name-1-py3-none-any.whl .; done`);
    const indexes = `--index-url ${site.url}/mirror --extra-index-url ${site.url}/own --trusted-host ${new URL(site.url).host}`;
    const command = `${IN_NEW_FOLDER} python3 -m pip download -q --no-cache-dir --disable-pip-version-check ${indexes} ${names.join(" ")}`;
    await routine(run, command, { every: [25, 60], mostClients: 2 });
    expectRequests(run, site, names.length, /404/);
  }),
];
