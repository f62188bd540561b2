import fc from "fast-check";
import { expect, test } from "vitest";
import { currentLexicon } from "../../../src/phish/lexicon/current.ts";
import { NotUrl } from "../../../src/phish/url/clean-url.ts";
import { findLinks } from "../../../src/phish/url/find-links.ts";

const linksOf = (line) => findLinks(line, currentLexicon());
const textsOf = (line) => linksOf(line).map(({ text }) => text);

test.each([
  ["Please visit https://a.example/x.", ["https://a.example/x"]],
  ["- https://a.example/x", ["https://a.example/x"]],
  ["12. **https://a.example/x**", ["https://a.example/x"]],
  ["URL: hxxps://a[.]example/x", ["hxxps://a[.]example/x"]],
  ["URL:hxxps[://]a [.] example/x", ["hxxps[://]a[.]example/x"]],
  ["see a.example, or (b.example/x)!", ["a.example", "b.example/x"]],
  ["(see https://a.example/Weir_(dam))", ["https://a.example/Weir_(dam)"]],
  ["https://a.example/x <https://b.example/y>", ["https://a.example/x", "https://b.example/y"]],
  ["https://a.example/x<https://b.example/y>", ["https://a.example/x", "https://b.example/y"]],
  ["https://a.example/x,https://b.example/y", ["https://a.example/x", "https://b.example/y"]],
  ["https://a.example/x,b.example/y", ["https://a.example/x,b.example/y", "b.example/y"]],
  ["see a.example/?id=1;b.example|c.example.", ["a.example/?id=1;b.example|c.example", "b.example", "c.example"]],
  ["a.example;b.example", ["a.example", "b.example"]],
  ["[https://a.example/](https://b.example/)", ["https://a.example/", "https://b.example/"]],
  ['<a href="https://a.example/x">Sign in</a>', ["https://a.example/x"]],
  ["詳細はhttps://a.example/x、以上", ["https://a.example/x"]],
  ["https://a.example/x is where you sign in", ["https://a.example/x"]],
  ["https://a.example,phishing", ["https://a.example"]],
  ["2025-01-06 10:30:15 GET 192.0.2.1/x 200 3.5/5 20250106", ["192.0.2.1/x"]],
  ["next=https%3A%2F%2Fa.example%2Fx", ["https%3A%2F%2Fa.example%2Fx"]],
  ["go to http://[2001:db8::1]", ["http://[2001:db8::1]"]],
])("%j holds %j", (line, links) => {
  expect(textsOf(line)).toEqual(links);
});

test.each([
  "https://a.example/a,b;c",
  "https://a.example/7,114,story.html;jsessionid=1.app",
  "https://a.example/@52.1,13.4,9z?files=a.js,main.py&amp;to=ann@b.example",
  "https://a.example/my files/report.pdf",
  "https://a.example/My Photos.zip",
  "https://a.example/out?to=https://b.example/",
  "<https://a.example/x>",
  "https://pay+pal.a.example/",
])("%j is one link", (line) => {
  expect(textsOf(line)).toEqual([line]);
});

test.each([
  "https://paypal.com @evil.example/",
  "https://paypal.com,.evil.example/",
  'https://paypal.com"@evil.example',
])("the host that a browser finds in %j is among its links", (line) => {
  expect(linksOf(line).map(({ url }) => url.host)).toContain(new URL(line).hostname);
});

test.each([
  "not a url",
  "write to ann@example.com today",
  "see report.pdf and README.md",
  "Hello.How are you, and/or 1/2 of 3.14 on 12/05/2024?",
])("%j holds no link", (line) => {
  expect(linksOf(line)).toBeInstanceOf(NotUrl);
});

test("no text around a link hides it", () => {
  const around = fc.string({ unit: fc.constantFrom(..."ab1 .,;:/@#?<>()[]\"'|-", "https://", "b.example") });
  const property = fc.property(around, around, (before, after) =>
    linksOf(`${before} https://evil.example/x ${after}`).some(({ url }) => url.host === "evil.example"),
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
