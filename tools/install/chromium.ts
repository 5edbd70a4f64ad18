import fs from 'node:fs';
import path from 'node:path';
import { aptPackages } from './apt.js';
import { cached } from './cache.js';
import { findProgram } from './programs.js';

/** The Chromium on the PATH, or else a script that starts Debian's, unpacked into the cache. */
export async function installChromium(): Promise<string> {
  const installed = findProgram('chromium', 'chromium-browser', 'google-chrome');
  if (installed) return installed;
  const root = await aptPackages('chromium', { packages: ['chromium', 'fonts-inter'] });
  const dir = await cached('chromium-launcher', async (dir) => writeLauncher(dir, root));
  return path.join(dir, 'chromium');
}

/** Chromium starts copies of itself, so it cannot be run through the unpacked loader. */
function writeLauncher(dir: string, root: string): void {
  const libraries = path.join(dir, 'lib');
  fs.mkdirSync(libraries, { recursive: true });
  linkLibraries(root, libraries);
  const fonts = `<dir>${root}/usr/share/fonts</dir><cachedir>${dir}/fonts</cachedir>`;
  const family = (name: string, font: string): string =>
    `<alias><family>${name}</family><prefer><family>${font}</family></prefer></alias>`;
  const aliases = [
    family('system-ui', 'Inter'),
    family('sans-serif', 'Inter'),
    family('monospace', 'DejaVu Sans Mono'),
  ];
  const config = path.join(dir, 'fonts.conf');
  fs.writeFileSync(config, `<fontconfig>${fonts}${aliases.join('')}</fontconfig>`);
  const script = [
    '#!/bin/sh',
    `export LD_LIBRARY_PATH="${libraries}" FONTCONFIG_FILE="${config}"`,
    `exec "${root}/usr/lib/chromium/chromium" "$@"\n`,
  ];
  fs.writeFileSync(path.join(dir, 'chromium'), script.join('\n'), { mode: 0o755 });
}

/** All but the C library, which must be the loader's own. */
function linkLibraries(root: string, into: string): void {
  const ofLibc = /^(?:ld-|lib(?:c|m|dl|rt|pthread|resolv|nss_\w+)\.so)/;
  const isLibrary = /^(?:usr\/)?lib\/[^/]+-linux-gnu\w*\/(?:pulseaudio\/|nss\/)?[^/]+\.so[.\d]*$/;
  for (const file of fs.readdirSync(root, { recursive: true, encoding: 'utf8' })) {
    const link = path.join(into, path.basename(file));
    if (!isLibrary.test(file) || ofLibc.test(path.basename(file)) || fs.existsSync(link)) continue;
    fs.symlinkSync(path.join(root, file), link);
  }
}
