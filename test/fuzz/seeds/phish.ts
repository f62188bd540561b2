export const URLS = ["https://one.example/a,b;c", "not a url", "two[.]example/x"];
const records = URLS.map((url, id) => ({ id, note: 'a "]}" b', URL: url }));
const rows = (delimiter) => URLS.map((url, id) => `${id}${delimiter}"${url}"\n`).join("");
export const LISTS = {
  "plain.txt": URLS.join("\n"),
  "windows.txt": `\ufeff# from the mail filter\r\n${URLS.join("\r\n\r\n")}\r\n`,
  "headed.txt": `URL\n${URLS.join("\n")}\n`,
  "one-column.csv": `${URLS.join("\n")}\n`,
  "comma.csv": `id,url\n${rows(",")}`,
  "semicolon.txt": `id;Link\n${rows(";")}`,
  "no-header.tsv": rows("\t"),
  "other-header.csv": `id,indicator\n${rows(",")}`,
  "strings.json": JSON.stringify(URLS),
  "objects.json": JSON.stringify(records, null, 2),
  "wrapped.json": JSON.stringify({ count: 3, urls: URLS }, null, 2),
  "lines.jsonl": records.map((record) => JSON.stringify(record)).join("\n"),
};

export const KIT = `<title>Log in to PayPal</title><body oncontextmenu="return false">
  <FORM ACTION="https://drop&#46;example/take.php"><input name=user><input TYPE=Password></FORM>
  <form action="mailto:drop@example.com"></form>
  <a href="#">a</a><a href="javascript:void(0)">b</a><a href="https://other.example/">c</a>
  <img src="//other.example/1.png"><script src="https://other.example/2.js"></script><link rel=icon href="//other.example/3">
  <iframe src="https://frame.example/" style="display: none"></iframe>`;

export const LURE = `From: "PayPal" <service@paypal.com>
To: ann@example.com
Subject: =?utf-8?q?Ihr_Konto_ist_gesperrt?=
MIME-Version: 1.0
Content-Type: multipart/alternative; boundary=part

--part
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Read https://b=FCcher.example/terms, or write to help@example.com.
From here on, see https://harborpottery.example/glazes/=
stoneware
--part
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: base64

${Buffer.from(
  `<style>a { background: url(https://styles.example/a.png) }</style><img src="https://images.example/logo.png">
  <a href="https://harborpottery.example/gla\nzes/stoneware"><b>www.pay</b>pal.com/signin</a>
  <a href="mailto:help@example.com">Help</a> <a href="#top">Top</a> <form action="https://paypa1.example/login"></form>`,
).toString("base64")}
--part--
`;
export const LURE_LINKS = [
  "https://harborpottery.example/glazes/stoneware",
  "https://paypa1.example/login",
  "https://bücher.example/terms",
];
export const note = (html, from = "ann@example.com") =>
  `From: ${from}\nDate: Mon, 6 Jan 2025 09:00:00 +0000\nContent-Type: text/html\n\n${html}\n`;
export const forwarded = (message) =>
  `From: ann@example.com\nSubject: Is this real?\nContent-Type: message/rfc822\nContent-Disposition: attachment\n\n${message}`;
export const mailbox = (...messages) =>
  messages.map((message) => `From MAILER-DAEMON Mon Jan  6 09:00:00 2025\n${message}\n`).join("");
