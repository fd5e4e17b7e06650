import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Installing the package takes minutes, so only .ci/run asks for it.
    include: process.env.TRIFENCE_TEST_INSTALL ? ["test/**/*.{test,install}.ts"] : ["test/**/*.test.ts"],
    globalSetup: "test/build.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    env: {
      WRANGLER_SEND_METRICS: "false",
      WRANGLER_SEND_ERROR_REPORTS: "false",
      WRANGLER_HIDE_BANNER: "true",
      CLOUDFLARE_CF_FETCH_ENABLED: "false",
    },
  },
});
