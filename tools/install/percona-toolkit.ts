import fs from 'node:fs';
import path from 'node:path';
import type { Command } from '../support/child.js';
import { aptPackages, unpackedProgram } from './apt.js';

/** pt-online-schema-change, on the Perl and the database driver that are unpacked with it. */
export async function installOnlineSchemaChange(): Promise<Command> {
  const root = await aptPackages('percona-toolkit-bookworm', {
    suite: 'bookworm',
    packages: ['percona-toolkit'],
  });
  const architecture = fs
    .readdirSync(path.join(root, 'usr/lib'))
    .find((name) => name.includes('-linux-gnu'))!;
  const modules = [
    `usr/lib/${architecture}/perl5/5.36`,
    `usr/lib/${architecture}/perl/5.36`,
    `usr/lib/${architecture}/perl-base`,
    'usr/share/perl5',
    'usr/share/perl/5.36',
  ];
  return [
    'env',
    `MARIADB_PLUGIN_DIR=${path.join(root, 'usr/lib', architecture, 'libmariadb3/plugin')}`,
    ...unpackedProgram(root, 'usr/bin/perl'),
    ...modules.map((folder) => `-I${path.join(root, folder)}`),
    path.join(root, 'usr/bin/pt-online-schema-change'),
  ];
}
