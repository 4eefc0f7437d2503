// Each file that people write by hand, as editors on any system save it.
import { contract } from './support/contract.mjs';
import { Handoff } from './support/handoff.mjs';
import { examples } from './support/manual.mjs';
import { newKey, NO_REVIEWER, Shop } from './support/proving.mjs';
import { assert, onEachHost } from './support/scratch.mjs';
import { ClaudeStream } from './support/traces.mjs';
import { profile } from './support/verification.mjs';

const WAYS = {
  'by Notepad': (text) => `\ufeff${text.trimEnd().replaceAll('\n', '\r\n')}`,
  'with tabs, blank lines and stray spaces': (text) => `\n${text.replaceAll(/^ +/gm, '\t').replaceAll('\n', ' \t\n\n')}`,
};

const indented = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Each gives a clean text, and a function from the file's bytes to the result of a command that reads it. */
const FILES = {
  'a contract': (s) => [indented(contract({ objective: 'Größen addieren' })), (bytes) => s.run(['contract', 'validate', '--input', s.write('file', bytes)])],

  'a profile': (s) => [indented(profile()), (bytes) => s.run(['verify', 'digest', '--kind', 'profile', '--input', s.write('file', bytes)])],

  'a scope'(s) {
    const trace = new ClaudeStream(s, { '说明.md': 'One.\n' }).read('说明.md').answer('Done.').save();
    const read = (bytes) => s.run(['trace', 'check-reads', '--project-root', 'project', '--trace', trace, '--scope', s.write('file', bytes)]);
    return [indented({ requiredReads: ['说明.md'] }), read];
  },

  'a plan'(s) {
    s.commit('repo');
    return [examples('docs/ledger.md', 'toml')[0], (bytes) => s.run(['ledger', 'plan', s.write('plan.toml', bytes), '--dry-run'], { cwd: 'repo' })];
  },

  'a handoff\'s task'(s) {
    const task = new Handoff(s);
    return [s.read('task.toml'), (bytes) => {
      s.write('task.toml', bytes);
      const { stdout, ...rest } = s.run(task.words('reselect', '--json'));
      return { ...rest, stdout: stdout && JSON.parse(stdout).preview };
    }];
  },

  'agentkit.toml'(s) {
    const shop = new Shop(s);
    return ['# Prüfungen\nchecks = [\n  "grep coupon cart.js",\n]\nprotect = ["ci/"]\ntimeout = 60\n', (bytes) => {
      shop.commit({ 'agentkit.toml': bytes });
      shop.commit({ 'notes.md': shop.head });
      const { stdout, ...rest } = s.run(shop.words({ ...NO_REVIEWER, check: undefined, base: 'HEAD~' }));
      const { l0_checks, protected_verifier_paths } = stdout && s.readJson(JSON.parse(stdout).run_dir, 'profile.json');
      return { ...rest, l0_checks, protected_verifier_paths };
    }];
  },

  'a list of signers'(s) {
    const { key, signers } = newKey(s, 'ci');
    const { proof } = new Shop(s).run('pass', { key });
    return [`# Ours\n${s.read(signers)}`, (bytes) => s.run(['proof', 'verify', proof, '--signers', s.write('file', bytes)])];
  },
};

for (const [name, prepare] of Object.entries(FILES)) {
  onEachHost(`${name} gives one result however it is saved, or says what to do`, (s) => {
    const [text, read] = prepare(s);
    const clean = read(text);
    assert.ok([0, 4].includes(clean.status), clean.stderr);
    for (const [way, save] of Object.entries(WAYS)) assert.deepEqual(read(save(text)), clean, way);

    const wide = read(Buffer.from(`\ufeff${text}`, 'utf16le'));
    assert.match(wide.stderr || wide.stdout, /UTF-8/);
  });
}
