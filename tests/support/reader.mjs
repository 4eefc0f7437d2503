// Someone who follows a page of the manual at a shell, in a small project with a branch to verify.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { examples } from './manual.mjs';
import { quoted, READS_THE_DIFF, reviewer } from './proving.mjs';
import { assert, ROOT } from './scratch.mjs';

export const total = (formula) => `exports.total = (price, coupon) => ${formula};\n`;

/** The commands of a page's `sh` blocks, each with the lines that continue it. */
function commands(page) {
  const found = [];
  let begun = '';
  for (const line of examples(page, 'sh').join('').split('\n').filter((text) => !/^\s*(#|$)/.test(text))) {
    begun += `${line}\n`;
    if (line.endsWith('\\') || spawnSync('bash', ['-n'], { input: begun }).status !== 0) continue;
    found.push(begun);
    begun = '';
  }
  assert.equal(begun, '', `${page} has an unfinished command`);
  return found;
}

export class Reader {
  folder = 'project';

  constructor(s) {
    this.s = s;
    this.env = { ...s.env, PATH: `${s.path('bin')}:${s.env.PATH}`, SHELL_STATE: s.write('shell-state', '') };
    this.program('agentkit', `exec ${quoted(...s.command)} "$@"`);
    const [reviews, works] = [reviewer(READS_THE_DIFF)['reviewer-command'], quoted(process.execPath, join(ROOT, 'tests/support/claude.mjs'))];
    this.program('claude', `case $* in *--json-schema*) exec ${reviews} ;; *) exec ${works} "$@" ;; esac`);
    // Enough of npm for a project with no dependencies, and none of its start-up time.
    this.program('npm', 'case $1 in ci) ;; test) exec node --test ;; *) exit 1 ;; esac');
    const test = (name, coupon) => `require('node:test')('${name}', () => require('node:assert').equal(require('./src/total.js').total(9, ${coupon}), ${9 - coupon}));\n`;
    s.commit('project', { 'docs/spec.md': 'A coupon lowers the total.\n', 'src/total.js': total('price'), 'total.test.js': test('plain', 0) });
    s.git('project', 'switch', '-qc', 'coupons');
    s.commit('project', { 'src/total.js': total('price - coupon'), 'coupon.test.js': test('coupon', 2) });
  }

  program(name, script) { this.s.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755); }

  /** Runs a script in the project. What it assigns is kept for the next one. */
  attempt(script, env = {}) {
    const session = `. "$SHELL_STATE"; set -aeo pipefail\n${script}\nexport -p > "$SHELL_STATE"`;
    const { status, stdout, stderr } = spawnSync('bash', ['-c', session], { cwd: this.s.path(this.folder), env: { ...this.env, ...env }, input: '', encoding: 'utf8' });
    return { status, stdout, said: `${script}\n${stdout}${stderr}` };
  }

  /** Runs a script that must succeed, and returns what it printed. */
  type(script, env) {
    const { status, stdout, said } = this.attempt(script, env);
    assert.equal(status, 0, said);
    return stdout;
  }

  /**
   * Types a page's commands in order, and returns all that they printed. `after` maps a part of a command to what the
   * page's prose has the reader do next, and `skip` matches the commands that are not for this test.
   */
  follow(page, { after = {}, skip } = {}) {
    const all = commands(page).filter((command) => !skip?.test(command));
    assert.ok(all.length > 0, `${page} has no command`);
    for (const part of Object.keys(after)) assert.ok(all.some((command) => command.includes(part)), `${page} no longer has ${part}`);
    return all.map((command) => {
      const printed = this.type(command);
      for (const [part, act] of Object.entries(after)) if (command.includes(part)) act(printed);
      return printed;
    }).join('');
  }
}
