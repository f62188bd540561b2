import { defineConfig } from "vitest/config";

// The generator imports the package by name; tests should see one copy of the library, the source.
const resolve = { alias: { "weir-ids": new URL("./src/index.ts", import.meta.url).pathname } };

export default defineConfig({
  test: {
    projects: [
      {
        resolve,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/system/**"],
          testTimeout: 120_000,
          // Weir runs this in place of nft, so no unit test can reach a firewall.
          env: { WEIR_NFT: "nft-is-not-for-unit-tests" },
        },
      },
      {
        resolve,
        test: {
          name: "system",
          include: ["test/system/**/*.test.ts"],
          testTimeout: 600_000,
          hookTimeout: 600_000,
          fileParallelism: false,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
