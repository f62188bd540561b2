import { existsSync } from "node:fs";
import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";

export const CERTIFICATE = "/srv/server.crt";
export const PRIVATE_KEY = "/srv/server.key";

/** Makes the server's certificate, once, and has the run's clients trust it. */
export async function makeCertificate(run: Run): Promise<void> {
  if (existsSync(CERTIFICATE)) return;
  const key = run.pick(["rsa:2048", "rsa:2048", "ec -pkeyopt ec_paramgen_curve:prime256v1"]);
  await run.server.sh(`openssl req -x509 -newkey ${key} -nodes -subj /CN=${SERVER} \\
      -addext subjectAltName=DNS:${SERVER} -keyout ${PRIVATE_KEY} -out ${CERTIFICATE}
    chmod 644 ${PRIVATE_KEY}
    cp ${CERTIFICATE} /etc/ssl/certs/ca-certificates.crt
    ln -sf ${CERTIFICATE} /etc/ssl/certs/$(openssl x509 -hash -noout -in ${CERTIFICATE}).0`);
}
