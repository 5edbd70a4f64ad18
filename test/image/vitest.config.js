import { defineConfig } from 'vitest/config';

// Apart from the other tests, since building the image needs root and minutes.
export default defineConfig({
  test: { include: ['test/image/*.check.ts'], testTimeout: 300_000, hookTimeout: 1_800_000 },
});
