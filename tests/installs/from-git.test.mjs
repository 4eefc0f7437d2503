// The ways of installing from a Git URL. Each builds the last commit, which takes minutes.
import { mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { npmInstall, tool, verifiesAndShows } from '../support/installs.mjs';
import { inScratch, ROOT } from '../support/scratch.mjs';

const TARGET_DIR = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target');

// Apart from the checkout's own, whose sources may differ from the last commit's.
const BUILD_ENV = { ...process.env, CARGO_TARGET_DIR: join(TARGET_DIR, 'installs') };
const GIT_URL = pathToFileURL(ROOT).href;

/** Gives a build from Git the dependencies that `make build` has compiled, and nothing of agentkit's own. */
function reuseDependencies() {
  const folder = BUILD_ENV.CARGO_TARGET_DIR;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  tool('cp', ['-Rp', join(TARGET_DIR, 'release'), join(TARGET_DIR, 'wasm'), folder]);

  // Cargo goes by the times of files, so it could take the checkout's build for that of the commit.
  const clean = (...flags) => tool('cargo', ['clean', '--workspace', ...flags], ROOT, BUILD_ENV);
  clean('--release');
  for (const profile of ['guest', 'guest-native']) {
    clean('--profile', profile, '--target', 'wasm32-unknown-unknown', '--target-dir', join(folder, 'wasm'));
  }
}

inScratch('npm install from a Git URL', [], (s) => {
  reuseDependencies();
  verifiesAndShows(s, npmInstall(s, `git+${GIT_URL}`, BUILD_ENV));
});

inScratch('cargo install from a Git URL', [], (s) => {
  reuseDependencies();
  tool('cargo', ['install', '--locked', '--git', GIT_URL, '--root', s.path('installed')], s.dir, BUILD_ENV);
  verifiesAndShows(s, join(s.path('installed'), 'bin/agentkit'));
});
