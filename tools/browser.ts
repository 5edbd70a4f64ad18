import { type Browser, chromium } from 'playwright-core';
import { installChromium } from './install/chromium.js';

/** Headless, and with none of Chromium's own traffic. */
export async function startBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: await installChromium(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
}
