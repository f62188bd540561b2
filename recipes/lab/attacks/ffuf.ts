import { type Web, web } from "../servers/web.ts";
import { type Batch, guessing } from "../stories/guessing.ts";
import { WORD_LIST, webScans } from "../stories/web-probing.ts";

export const packages = ["ffuf", "dirb"];

function form({ service: { url, form }, users, passwords, threads }: Batch<Web>): string {
  const body = `-H 'Content-Type: application/x-www-form-urlencoded' -d '${form.userField}=USER&${form.passwordField}=WORD'`;
  return `ffuf -s -w ${users}:USER -w ${passwords}:WORD -t ${threads} -X POST ${body} -u ${url}${form.path}`;
}

export const scenarios = [
  ...webScans(
    (url, threads, pause) => `ffuf -s -u ${url}/FUZZ -w ${WORD_LIST} -t ${threads} ${pause ? `-p ${pause}` : ""}`,
  ),
  ...guessing(web({ tls: false, login: 200 }), ["spray", "slowest"], form),
  ...guessing(web({ tls: false, login: 302 }), ["fast", "slow"], form),
  ...guessing(web({ tls: false, login: 303 }), ["fast", "steady"], form),
  ...guessing(web({ tls: false, login: 401 }), ["fast", "steady", "spread"], form),
  ...guessing(web({ tls: true, login: 200 }), ["fast"], form),
  ...guessing(web({ tls: true, login: 302 }), ["steady"], form),
  ...guessing(web({ tls: true, login: 401 }), ["fast", "slow"], form),
];
