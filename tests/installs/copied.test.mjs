// The ways of installing that copy what `make build` has made.
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { npmInstall, tool, verifiesAndShows } from '../support/installs.mjs';
import { HOSTS, inScratch, ROOT } from '../support/scratch.mjs';

/** Leaves only these programs on the scratch folder's PATH. */
function keepOnly(s, ...names) {
  mkdirSync(s.path('bin'));
  for (const name of names) symlinkSync(tool('sh', ['-c', `command -v ${name}`]), s.path('bin', name));
  s.env.PATH = s.path('bin');
}

inScratch('the native program alone, on a machine with only git', [], (s) => {
  copyFileSync(HOSTS.native[0], s.path('agentkit'));
  keepOnly(s, 'git');
  verifiesAndShows(s, s.path('agentkit'));
});

inScratch('an npm tarball, on a machine with no Rust', [], (s) => {
  const tarball = tool('npm', ['pack', '--silent', '--pack-destination', s.dir], ROOT).split('\n').at(-1);
  keepOnly(s, 'git', 'node', 'npm');
  verifiesAndShows(s, npmInstall(s, s.path(tarball), s.env));
});
