import { put } from "../rig/sandbox.ts";
import { scenario } from "../scenario.ts";
import { makeFiles } from "../servers/files.ts";
import { expectRequests, web } from "../servers/web.ts";
import { SITE } from "../servers/web-site.ts";
import { IN_NEW_FOLDER, routine } from "../stories/routine.ts";

export const packages = ["apt"];

export const scenarios = [
  scenario("update-and-download", web(), { runs: 5, snapLength: 512 }, async (run, site) => {
    const count = run.whole(20, 150);
    makeFiles(run, `${SITE}/mirror`, count, 300_000, "deb");
    await run.server.sh(`cd ${SITE}/mirror
      for file in *.deb; do
        printf 'Package: %s\\nVersion: 1\\nArchitecture: all\\nFilename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' \\
          $(basename $file .deb) $file $(stat -c %s $file) $(sha256sum $file | cut -c 1-64)
      done | gzip > Packages.gz`);
    // The machine's own sources and settings are left out.
    const sources = put("/srv/apt/sources.list", `deb [trusted=yes] ${site.url}/mirror ./`);
    const settings = put(
      "/srv/apt/apt.conf",
      `Dir::Etc "/srv/apt"; Dir::Etc::SourceList "${sources}"; Dir::State::status "/dev/null";`,
    );
    const apt = `APT_CONFIG=${settings} apt-get -q -o Dir::State::lists=$PWD -o Dir::Cache=$PWD`;
    const command = `${IN_NEW_FOLDER} mkdir partial; ${apt} update; ${apt} download $(seq -f file%g 0 ${count - 1})`;
    await routine(run, command, { every: [20, 60], mostClients: 4 });
    expectRequests(run, site, count);
  }),
];
