import { type Web, web } from "../servers/web.ts";
import { WELCOME } from "../servers/web-app.ts";
import { crawlScenarios } from "../stories/crawling.ts";
import { loginScenarios } from "../stories/mishaps.ts";

export const packages = ["wget"];

const logIn = ({ url, form, user }: Web, password: string): string =>
  `wget -qO- --post-data '${form.userField}=${user}&${form.passwordField}=${password}' ${url}${form.path} | grep ${WELCOME}`;

export const scenarios = [
  ...crawlScenarios((run, { url }) => {
    const { options } = run.note({ options: run.pick(["", "", "--no-http-keep-alive", "--wait 0.2", "--spider"]) });
    return `wget -nv -r -l inf -p ${options} ${url}/`;
  }),
  ...([200, 302, 401] as const).flatMap((login) => loginScenarios(web({ tls: login !== 200, login }), logIn)),
];
