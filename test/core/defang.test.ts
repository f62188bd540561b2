import { expect, test } from "vitest";
import { defangText } from "../../src/core/defang.ts";

test.each([
  ["https://a.example/b.php", "https[:]//a[.]example/b.php"],
  ["a.b.c.d.e.f.g.h.site.example", "a[.]b[.]c[.]d[.]e[.]f[.]g[.]h[.]site[.]example"],
  ["a\nsite.example", "a\\x0asite[.]example"],
  ["caf\\xe9.site.example", "caf\\xe9[.]site[.]example"],
  ["C:\\Windows\\win.ini", "C:\\Windows\\win.ini"],
  ["Done. See ../a.txt...", "Done. See ../a.txt..."],
])("%s is shown as %s", (text, shown) => {
  expect(defangText(text)).toBe(shown);
});
