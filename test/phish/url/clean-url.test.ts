import { expect, test } from "vitest";
import { currentLexicon } from "../../../src/phish/lexicon/current.ts";
import { cleanUrl as cleanUrlWith, MAX_URL_LENGTH, NotUrl } from "../../../src/phish/url/clean-url.ts";

const cleanUrl = (text) => cleanUrlWith(text, currentLexicon());

test.each([
  "example.com/a?b=1&c=2",
  "HTTP://WWW.EXAMPLE.COM/a?b=1&c=2",
  "  <https://www.example.com/a?b=1&c=2>\t",
  '"hxxps://example[.]com/a?b=1&c=2",',
  "hXXp[://]www[.]example(dot)com/a?b=1&c=2",
  "[hxxps[:]//example[.]com/a?b=1&c=2]",
  "(example.com:443/a?b=1&c=2).",
  "[a link](https://example.com/a?b=1&c=2)",
  "//example.com./a?b=1&amp;c=2",
  "https:\\\\exam\u200bple。com\\a?b=1&c=2",
  "https://%65xample.com/x/../a?b=1&c=2",
])("reads %j as the plain URL", (text) => {
  expect(cleanUrl(text)).toMatchObject({ host: "example.com", port: "", path: "/a", query: "?b=1&c=2" });
});

test.each([
  "192.0.2.1",
  "3221225985",
  "0xC0000201",
  "0300.0.02.01",
  "0xc0.0.2.1",
  "192.0.513/x",
  "192[.]0[.]2[.]1:8080",
])("reads %s as an address, with or without a scheme", (text) => {
  for (const prefix of ["", "http://", "http://www."].slice(0, text.includes("8080") ? 2 : 3)) {
    expect(cleanUrl(prefix + text)).toMatchObject({ host: "192.0.2.1", isAddress: true });
  }
});

test.each(["http://[2001:DB8:0::1]/x", "[2001:db8::1]:8080/x", "[2001:db8::1]", "2001:db8::1"])(
  "reads %s as IPv6",
  (text) => {
    expect(cleanUrl(text)).toMatchObject({ host: "[2001:db8::1]", isAddress: true });
  },
);

test("the host is what follows the credentials", () => {
  expect(cleanUrl("https://bank.com:x@evil.example/")).toMatchObject({
    host: "evil.example",
    credentials: "bank.com:x",
  });
  expect(cleanUrl("https://evil.example\\@bank.com/")).toMatchObject({ host: "evil.example", credentials: "" });
});

test("an international name reads the same in both spellings", () => {
  expect(cleanUrl("https://BÜCHER.example/")).toEqual(cleanUrl("xn--bcher-kva.example"));
  expect(cleanUrl("xn--bcher-kva.example")).toMatchObject({ name: "bücher" });
});

test.each([
  ["a.b.example.co.uk", "example.co.uk", false],
  ["x.shop.github.io", "shop.github.io", true],
  ["shop.weebly.com", "shop.weebly.com", true],
  ["www.weebly.com", "weebly.com", false],
  ["github.io", "github.io", false],
  ["www.gov.uk", "gov.uk", false],
])("%s belongs to %s", (text, domain, onPlatform) => {
  expect(cleanUrl(text)).toMatchObject({ domain, onPlatform });
});

test.each(
  [
    "",
    "hello",
    "not a url",
    "see example.com",
    "42",
    "3.14",
    "report.pdf",
    "ann@example.com",
    "mailto:ann@example.com",
    "javascript:alert(1)",
    "file:///etc/hosts",
    "C:\\Users\\ann",
    "/just/a/path",
    "http://",
    "http://a..b/",
    "http://999.1.1.1/",
    "http://example.com:99999/",
    `http://example.com/${"a".repeat(MAX_URL_LENGTH)}`,
  ].map((text) => [text.slice(0, 30), text]),
)("%j is no URL", (_, text) => {
  expect(cleanUrl(text)).toBeInstanceOf(NotUrl);
});
