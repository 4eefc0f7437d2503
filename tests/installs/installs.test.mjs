// Each way of installing agentkit, outside the checkout. Those from Git build the last commit, which takes minutes.
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { assert, HOSTS, inSandbox, ROOT } from '../support/sandbox.mjs';
import { check, Verification } from '../support/verification.mjs';

const TARGET_DIR = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target');

// Apart from the checkout's own, whose sources may differ from the last commit's.
const BUILD_ENV = { ...process.env, CARGO_TARGET_DIR: join(TARGET_DIR, 'installs') };
const GIT_URL = pathToFileURL(ROOT).href;

const tool = (name, args, cwd, env = BUILD_ENV) => execFileSync(name, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

/** Gives a build from Git the dependencies that `make build` has compiled, and nothing of agentkit's own. */
function reuseDependencies() {
  const folder = BUILD_ENV.CARGO_TARGET_DIR;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  tool('cp', ['-Rp', join(TARGET_DIR, 'release'), join(TARGET_DIR, 'wasm'), folder]);

  // Cargo goes by the times of files, so it could take the checkout's build for that of the commit.
  const clean = (...flags) => tool('cargo', ['clean', '--workspace', ...flags], ROOT);
  clean('--release');
  for (const profile of ['guest', 'guest-native']) {
    clean('--profile', profile, '--target', 'wasm32-unknown-unknown', '--target-dir', join(folder, 'wasm'));
  }
}

/** Leaves only these programs on the sandbox's PATH. */
function keepOnly(s, ...names) {
  mkdirSync(s.path('bin'));
  for (const name of names) symlinkSync(tool('sh', ['-c', `command -v ${name}`]), s.path('bin', name));
  s.env.PATH = s.path('bin');
}

function npmInstall(s, source, env) {
  s.write('app/package.json', '{"private": true}');
  tool('npm', ['install', '--no-audit', '--no-fund', source], s.path('app'), env);
  const digest = tool('node', ['-p', 'require("agentkit").sha256("")'], s.path('app'));
  assert.match(digest, /^sha256:e3b0c442/);
  return s.path('app/node_modules/.bin/agentkit');
}

function verifiesAndShows(s, program) {
  s.command = [program];
  const run = new Verification(s, { l0_checks: [check('unit', 'read sum < sum.txt; [ $sum = 4 ]')] }).finish();
  assert.equal(run.summary.status, 'pass');
  const { status, stderr } = s.run(['view', run.dir, '--out', 'page.html']);
  assert.equal(status, 0, stderr);
  assert.match(s.read('page.html'), /^<!doctype html>[^]*Content-Security-Policy/i);
}

inSandbox('the native program alone, on a machine with only git', [], (s) => {
  copyFileSync(HOSTS.native[0], s.path('agentkit'));
  keepOnly(s, 'git');
  verifiesAndShows(s, s.path('agentkit'));
});

inSandbox('an npm tarball, on a machine with no Rust', [], (s) => {
  const tarball = tool('npm', ['pack', '--silent', '--pack-destination', s.dir], ROOT, process.env).split('\n').at(-1);
  keepOnly(s, 'git', 'node', 'npm');
  verifiesAndShows(s, npmInstall(s, s.path(tarball), s.env));
});

inSandbox('npm install from a Git URL', [], (s) => {
  reuseDependencies();
  verifiesAndShows(s, npmInstall(s, `git+${GIT_URL}`));
});

inSandbox('cargo install from a Git URL', [], (s) => {
  reuseDependencies();
  tool('cargo', ['install', '--locked', '--git', GIT_URL, '--root', s.path('installed')], s.dir);
  verifiesAndShows(s, join(s.path('installed'), 'bin/agentkit'));
});
