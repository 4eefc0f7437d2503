// The ways of installing that copy what `make build` has made.
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { lacksBubblewrap, lacksLandlock } from '../support/engines.mjs';
import { npmInstall, tool, verifiesAndShows } from '../support/installs.mjs';
import { NO_REVIEWER, Shop } from '../support/proving.mjs';
import { assert, HOSTS, inScratch, ROOT } from '../support/scratch.mjs';

/** Leaves only these programs on the scratch folder's PATH. */
function keepOnly(s, ...names) {
  mkdirSync(s.path('bin'));
  for (const name of names) symlinkSync(tool('sh', ['-c', `command -v ${name}`]), s.path('bin', name));
  s.env.PATH = s.path('bin');
}

/** The engine that confines a check of the installed program. */
const engineOf = (s) => new Shop(s).run('awaiting_review', { check: 'git grep coupon', ...NO_REVIEWER }).sandbox.engine;

inScratch('the native program alone, on a machine with only git', [], (s) => {
  copyFileSync(HOSTS.native[0], s.path('agentkit'));
  keepOnly(s, 'git');
  verifiesAndShows(s, s.path('agentkit'));
  if (!lacksLandlock('native')) assert.equal(engineOf(s), 'landlock');
});

inScratch('an npm tarball, on a machine with no Rust', [], (s) => {
  const tarball = tool('npm', ['pack', '--silent', '--pack-destination', s.dir], ROOT).split('\n').at(-1);
  keepOnly(s, 'git', 'node', 'npm', ...(lacksBubblewrap() ? [] : ['bwrap']));
  verifiesAndShows(s, npmInstall(s, s.path(tarball), s.env));
  if (!lacksBubblewrap()) assert.equal(engineOf(s), 'bubblewrap');
});
