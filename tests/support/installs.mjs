// Installing agentkit outside the checkout, and showing that the installed program works.
import { execFileSync } from 'node:child_process';
import { assert } from './scratch.mjs';
import { check, Verification } from './verification.mjs';

export const tool = (name, args, cwd, env = process.env) => execFileSync(name, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

export function npmInstall(s, source, env) {
  s.write('app/package.json', '{"private": true}');
  tool('npm', ['install', '--no-audit', '--no-fund', source], s.path('app'), env);
  const digest = tool('node', ['-p', 'require("agentkit").sha256("")'], s.path('app'));
  assert.match(digest, /^sha256:e3b0c442/);
  return s.path('app/node_modules/.bin/agentkit');
}

export function verifiesAndShows(s, program) {
  s.command = [program];
  const run = new Verification(s, { l0_checks: [check('unit', 'read sum < sum.txt; [ $sum = 4 ]')] }).finish();
  assert.equal(run.summary.status, 'pass');
  const { status, stderr } = s.run(['view', run.dir, '--out', 'page.html']);
  assert.equal(status, 0, stderr);
  assert.match(s.read('page.html'), /^<!doctype html>[^]*Content-Security-Policy/i);
}
