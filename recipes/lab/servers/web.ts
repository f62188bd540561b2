import assert from "node:assert/strict";
import { FAIL2BAN_PACKAGES } from "../rig/fail2ban.ts";
import type { Daemon } from "../rig/host.ts";
import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { matches, put } from "../rig/sandbox.ts";
import type { LoginService, Server } from "../scenario.ts";
import { loginsInLog, newAccount } from "./accounts.ts";
import { CERTIFICATE, makeCertificate, PRIVATE_KEY } from "./certificate.ts";
import { APP_SOCKET, FORMS, type LoginForm, startApp, WELCOME } from "./web-app.ts";
import { makeSite, SITE } from "./web-site.ts";

export interface Web extends LoginService {
  /** Without a final slash. */
  readonly url: string;
  readonly form: LoginForm;
  readonly articles: number;
  /** The requests in the access log so far. */
  requests(): Record<"address" | "request" | "status", string>[];
}

interface WebOptions {
  /** Drawn from the seed if absent, as is `tls`. */
  readonly software?: "nginx" | "apache";
  readonly tls?: boolean;
  /** Under TLS. It is on unless this says otherwise. */
  readonly http2?: boolean;
  /** How `login` logs in: by Basic authentication, or by a form that refuses with this status. */
  readonly login?: "basic" | LoginForm["refusal"];
  readonly neglected?: boolean;
}

interface Listener {
  readonly port: number;
  readonly tls: boolean;
  readonly http2: boolean;
  readonly formPath: string;
}

export const PRIVATE_PATH = "/private/";
const USERS = "/srv/web-users";
const BASIC_LOGINS =
  /^(?<address>\S+) - (?<user>[^-"\s]\S*) \[(?<time>[^\]]+)\] "\w+ \/private\/[^"]*" (?:(?<wrong>401)|[23]\d\d)/gm;

async function startNginx(run: Run, { port, tls, http2, formPath }: Listener): Promise<Daemon> {
  const app = `{ proxy_pass http://unix:${APP_SOCKET}; proxy_set_header X-Forwarded-For $remote_addr; }`;
  await run.server.sh("mkdir /var/log/nginx; rm -f /etc/nginx/sites-enabled/* /etc/nginx/conf.d/*");
  put(
    "/etc/nginx/sites-enabled/lab",
    `server {
      listen ${run.network.ipv6 ? "[::]:" : ""}${port} ${tls ? "ssl" : ""} ${tls && http2 ? "http2" : ""};
      ssl_certificate ${CERTIFICATE};
      ssl_certificate_key ${PRIVATE_KEY};
      root ${SITE};
      location ${PRIVATE_PATH} { auth_basic Staff; auth_basic_user_file ${USERS}; }
      location /app/ ${app}
      location = ${formPath} ${app}
      location /mirror/ { autoindex on; }
    }`,
  );
  run.jails.push("nginx-http-auth");
  return run.server.serve("nginx -g 'daemon off;'", { ready: port });
}

async function startApache(run: Run, { port, tls, http2, formPath }: Listener): Promise<Daemon> {
  await run.server.sh(`mkdir /var/log/apache2 /run/apache2; rm -f /etc/apache2/sites-enabled/*
    a2enmod -q proxy_http ${tls ? "ssl" : ""} ${tls && http2 ? "http2" : ""}`);
  put("/etc/apache2/ports.conf", `Listen ${port} ${tls ? "https" : "http"}`);
  put(
    "/etc/apache2/sites-enabled/lab.conf",
    `ServerName ${SERVER}
    <VirtualHost *:${port}>
      ${tls ? `SSLEngine on\nSSLCertificateFile ${CERTIFICATE}\nSSLCertificateKeyFile ${PRIVATE_KEY}` : ""}
      DocumentRoot ${SITE}
      CustomLog /var/log/apache2/access.log combined
      ProxyPassMatch ^(/app/.*|${formPath})$ unix:${APP_SOCKET}|http://localhost
      <Directory ${SITE}>
        Options Indexes FollowSymLinks
        Require all granted
      </Directory>
      <Location ${PRIVATE_PATH}>
        AuthType Basic
        AuthName Staff
        AuthUserFile ${USERS}
        Require valid-user
      </Location>
    </VirtualHost>`,
  );
  run.jails.push("apache-auth");
  return run.server.serve(". /etc/apache2/envvars; exec apache2 -DFOREGROUND", { ready: port });
}

/** nginx or Apache with Debian's settings, serving the site and the application. */
export function web(options: WebOptions = {}): Server<Web> {
  const { login: style, http2 = true } = options;
  const loginName = typeof style === "number" ? `form${style}` : style;
  return {
    name: [options.tls ? "https" : "http", loginName].filter(Boolean).join("-"),
    packages: [...(options.software === "nginx" ? [] : ["apache2"]), "nginx-light", "curl", ...FAIL2BAN_PACKAGES],
    async start(run) {
      const { software, tls } = run.note({
        software: options.software ?? run.pick(["nginx", "nginx", "apache"]),
        tls: options.tls ?? run.chance(0.5),
      });
      const port = tls ? run.port("https", 443, [8443, 9443]) : run.port("http", 80, [8080, 3000, 8000, 9200]);
      const account = newAccount(run);
      const { user, password } = account;
      const refusal = typeof style === "number" ? style : run.pick([200, 302, 401] as const);
      const { form } = run.note({ form: { ...run.pick(FORMS), refusal } });
      const changePassword = (changed: string): Promise<string> => {
        account.password = changed;
        return run.server.sh(
          `echo "${user}:$(openssl passwd -apr1 ${changed})" > ${USERS}.new; mv ${USERS}.new ${USERS}`,
        );
      };
      const articles = makeSite(run, options.neglected);
      await changePassword(password);
      await makeCertificate(run);
      await startApp(run, form, account);
      const daemon = await (software === "nginx" ? startNginx : startApache)(run, {
        port,
        tls,
        http2,
        formPath: form.path,
      });

      const logs = software === "nginx" ? "/var/log/nginx" : "/var/log/apache2";
      const access = run.keepLog(`${logs}/access.log`, `${software}-access`);
      run.keepLog(`${logs}/error.log`, `${software}-error`);
      run.loginReaders.push(() => loginsInLog(access, BASIC_LOGINS, (time) => time.replace(":", " ")));
      const url = new URL(`${tls ? "https" : "http"}://${SERVER}:${port}`).origin;
      const login = (typed: string): string =>
        style === "basic"
          ? `curl -fsS -u ${user}:${typed} ${url}${PRIVATE_PATH}`
          : `curl -sSL -b "" -d ${form.userField}=${user} -d ${form.passwordField}=${typed} ${url}${form.path} | grep ${WELCOME}`;
      const browse = `curl -fsS --compressed ${url}/{articles/$((RANDOM % ${articles})).html,style.css,site.js} > /dev/null`;
      return {
        protocol: style === "basic" ? "http-basic" : "http-form",
        tls: tls ? "implicit" : undefined,
        visit: { program: "curl", command: style ? `${browse}; ${login(password)}` : browse },
        requests: () => matches(access, /^(?<address>\S+) .*?\] "(?<request>.*?)" (?<status>\d+) /gm),
        port,
        daemon,
        user,
        password,
        url,
        form,
        articles,
        login,
        changePassword,
      };
    },
  };
}

/** Fails the run unless its access log turns out to hold this many requests, by its own program, whose status matches. */
export function expectRequests(run: Run, site: Web, least: number, status = /^[23]/): void {
  run.afterwards(({ clients, program }) => {
    const own = new Set(clients.filter((client) => client.program === program).map(({ address }) => address));
    const { length } = site.requests().filter((one) => own.has(one.address) && status.test(one.status));
    assert(length >= least, `${length} requests were answered with ${status}, not ${least} or more`);
  });
}
