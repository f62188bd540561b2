import { expect, test } from "vitest";
import { HttpRequest, type Message } from "../../../src/input/messages/message.ts";
import { MessageRefiner } from "../../../src/traffic/messages/refiner.ts";
import { ntlm } from "../analyzers/messages.ts";
import { base64 } from "../analyzers/wire.ts";

const ENDS = { client: "192.0.2.1", clientPort: 1, server: "192.0.2.2", serverPort: 80, protocol: 6, proved: true };

function refine(fields) {
  const messages: Message[] = [];
  const request = Object.assign(new HttpRequest(0, ENDS), {
    method: fields.body ? "POST" : "GET",
    uri: "/",
    ...fields,
  });
  const refiner = new MessageRefiner(["http", "login"], (message) => messages.push(message));
  refiner.add(request);
  refiner.advanceTo(Number.POSITIVE_INFINITY);
  return { request, login: messages[1] };
}

const part = (name, value) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;

// What stands between « and » is the secret.
test.each([
  ["uri", "/a?x=1&password=«hunter2»&y=2"],
  ["uri", "/a?user%5Bpass%5D=«'or 1=1 %26 x»&access_token=«abc»&apiKey=«abc»&userPass=«abc»"],
  ["uri", "/a?%70assword=«hunter2»&PWD2=«x»&otp=«123456»&code=«abc»"],
  ["uri", "/a;jsessionid=«ABC123»"],
  ["uri", "/query?u=ann&p=«hunter2»"],
  ["uri", "/a?next=/b?token=«abc»&x=1"],
  ["uri", "/a?next=%2Fb%3Ftoken%3D«a%2526c»%26x%3D1&y=2"],
  ["uri", "/a?next=%252Fb%253Fsecret%253D«abc»%2526x"],
  ["uri", "/a?data=%7B%22password%22%3A+%22«hun%5C%22ter»%22%2C%22x%22%3A1%7D"],
  ["uri", "http://ann:«hun@ter2»@example.org/"],
  ["uri", "/a?url=ftp%3A%2F%2Fann%3A«hunter2»%40example.org"],
  ["uri", "/a/«eyJhbGciOiJIUzI1NiJ9.e30.c2ln»/b"],
  ["uri", "/password-reset/«4f9d2c7a1b3e5f6a7b8c9d0e»/"],
  ["uri", "/bot123:«AAHdqTcvCH1vGWJxfSeofSAs0K5PALDsaw»/getMe"],
  ["referrer", "https://example.org/cb#id_token=«abc»&state=1"],
  ["location", "/cb?ticket=«ST-1»"],
  ["headers", "Accept: */*\nCookie: «a=b; c=d»\n« e=f»\nauthorization:«Bearer abc»\nX-Api-Key: «abc»\nX-Auth: «abc»\n"],
  ["headers", "X-Original-Url: /a?token=«abc»\nAuthorization : «Basic abc»\n"],
  ["body", "a=1&passwd=«two words\r\n»&b=2"],
  ["body", '{"user":"ann","password" : "«a\\"b\\\\»","pin":«1234»,"n":1}'],
  ["body", '{"credentials":«{"id":"}","value":["x"]}»,"url":"/a?token=«abc»","n":1}'],
  ["body", '{"data":"{\\"password\\":\\"«a\\\\\\"b»\\",\\"n\\":1}"}'],
  ["body", '{"query":"mutation { login(password: \\"«hunter2»\\") }"}'],
  ["body", "{'password': '«hunter2»'}"],
  ["body", '{"password":"«cut off»'],
  ["body", "name: ann\npassword: «hunter 2»\nn: 1"],
  ["body", `${part("a", "1")}${part("password", "«two\r\nlines»")}--b--`],
  ["body", '<a><s:Password Type="text">«hunter2»</s:Password><token>«<![CDATA[a<b»]]></token></a>'],
  ["body", "«<methodCall><params><param><value>hunter2</value></param></params></methodCall>»"],
  ["body", '«{"method":"user.login","params":["ann","hunter2"]}»'],
  ["body", '«[{"name":"password","value":"hunter2"}]»'],
  ["body", "«\x82\xa8password\xa7hunter2»"],
  ["body", "«\x1f\x8b\x08\0compressed»"],
  ["user", "«k3y4f9d2c7a1b3e5f6a7b8c9d0e»"],
])("%s is masked: %j", (field, text) => {
  const { request } = refine({ [field]: text.replace(/[«»]/g, "") });
  expect(request[field]).toBe(text.replace(/«.*?»/gs, "***"));
  if (field !== "location") expect(request.concealed).toEqual(text.match(/(?<=«).*?(?=»)/gs));
});

test.each([
  ["uri", "/compass?bypass=1&p=12&author=ann&keyword=x&zipcode=1&monkey=2"],
  ["uri", "/a?id=1' union select password from users--&file=../../etc/passwd"],
  ["uri", "http://auth:8080/users/ann@example.org/reset/a-long-title-without-any-digits"],
  ["headers", "Accept: a=b\nX-Test: () { :; }; /bin/sh\n"],
  ["body", "comment=I+forgot+my+password"],
  ["body", '{"note":"no password here","n":[1,2]}'],
])("%s is left as it is: %j", (field, text) => {
  expect(refine({ [field]: text }).request).toMatchObject({ [field]: text, concealed: [] });
});

test("a login form's fields are masked whatever their names", () => {
  expect(refine({ uri: "/login", body: "user=ann&geheim=hunter2" }).request.body).toBe("user=ann&geheim=***");
  expect(refine({ uri: "/api/login", body: '["ann","hunter2"]' }).request.body).toBe("***");
});

const basic = (text, header = "Authorization") => `${header}: Basic ${base64(text)}\n`;
const FORM = { uri: "/login", body: "csrf_token=x&email=ann%40example.org&password=hunter2" };
const page = (text) => ({ ...FORM, status: 200, page: `${"<p>Terms.</p>".repeat(50)}${text}` });

test.each([
  [{ headers: basic("ann:x"), status: 401 }, "ann failed"],
  [{ headers: basic("ann:x"), status: 304 }, "ann succeeded"],
  [{ headers: basic("ann:x"), status: 503 }, "ann not-visible"],
  [{ headers: basic("ann:x"), status: 404 }, undefined],
  [{ headers: basic("token:"), status: 401 }, " failed"],
  [{ headers: basic("k3y4f9d2c7a1b3e5f6a7b8c9d0e:x"), status: 200 }, " succeeded"],
  [{ headers: basic("ann:x", "Proxy-Authorization"), status: 407 }, "ann failed"],
  [{ headers: basic("ann:x", "Proxy-Authorization"), status: 401 }, "ann not-visible"],
  [{ headers: 'AUTHORIZATION: Digest username="ann", response="1"\n', status: 401 }, "ann failed"],
  [{ headers: `Authorization: NTLM ${ntlm("ann").toString("base64")}\n`, status: 401 }, "ann failed"],
  [{ headers: `Authorization: NTLM ${base64("NTLMSSP\0\x01\0\0\0")}\n`, status: 401 }, undefined],
  [{ headers: "Authorization: Bearer expired\n", status: 401 }, undefined],
  [{ status: 401 }, undefined],
  [{ user: "ann", status: 401 }, "ann failed"],
  [{ ...FORM, status: 401 }, "ann@example.org failed"],
  [{ ...FORM, status: 429 }, "ann@example.org not-visible"],
  [{ ...FORM, status: 302, location: "/home" }, "ann@example.org succeeded"],
  [{ ...FORM, status: 302, location: "/login?next=/home" }, "ann@example.org failed"],
  [{ ...FORM, status: 302, location: "https://example.org/login" }, "ann@example.org not-visible"],
  [{ ...FORM, status: 308, location: "/signin" }, undefined],
  [page("<form>The password for <b>ann</b> is incorrect."), "ann@example.org failed"],
  [page("<h1>Invalid username or password</h1><form>"), "ann@example.org failed"],
  [page("<script>say('Wrong password')</script><form>Welcome"), "ann@example.org not-visible"],
  [page("<li>Yesterday: login failed</li>"), "ann@example.org not-visible"],
  [{ ...FORM, status: 200, page: '{"error":"invalid_credentials"}' }, "ann@example.org failed"],
  [{ ...FORM, status: 200, page: '{"access_token":"0123456789"}' }, "ann@example.org succeeded"],
  [{ uri: "/api", body: '{"session":{"email":"ann","password":"x"}}', status: 422 }, "ann failed"],
  [{ uri: "/session", body: "u=ann&p=x", status: 403 }, "ann failed"],
  [{ uri: "/a", body: part("username", "ann") + part("pass", "x"), status: 401 }, "ann failed"],
  [{ uri: "/a?username=ann&password=x", status: 401 }, "ann failed"],
  [{ uri: "/register", body: "user=ann&password=x&password_confirmation=x", status: 422 }, undefined],
  [{ uri: "/wp-login.php", method: "POST", status: 200 }, " not-visible"],
  [{ uri: "/login", method: "POST", requestBytes: 0, status: 401 }, undefined],
])("the login in %j is %j", (fields, expected) => {
  const { request, login } = refine(fields);
  expect(login && `${login.user} ${login.outcome}`).toBe(expected);
  expect(request.page).toBe("");
});

test.each([
  ["succeeded", [{ uri: "/home", status: 200 }]],
  ["succeeded", [{ uri: "/logout", status: 302, location: "/login" }]],
  ["succeeded", [{ uri: "/home", status: 302, location: "/login", agent: "another" }]],
  ["not-visible", [{ uri: "/home", status: 302, location: "http://example.org/login?next=/home" }]],
  [
    "not-visible",
    [
      { uri: "/home", status: 302, location: "/gate" },
      { uri: "/login", status: 200 },
    ],
  ],
])("a redirected login is read as %s if its client goes on to %j", (outcome, later) => {
  const outcomes: string[] = [];
  const refiner = new MessageRefiner(["login"], (login) => outcomes.push(login.outcome));
  for (const fields of [{ ...FORM, method: "POST", status: 302, location: "/home" }, ...later])
    refiner.add(Object.assign(new HttpRequest(0, ENDS), { method: "GET", ...fields }));
  refiner.advanceTo(5e6);
  expect(outcomes).toEqual([outcome]);
});
