// The manual's commands, typed as they are printed, and its links.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Reader } from './support/reader.mjs';
import { assert, onEachHost, ROOT, sealed } from './support/scratch.mjs';
import { ClaudeSession } from './support/traces.mjs';

const editJson = (s, name, edit) => s.write(name, JSON.stringify(edit(s.readJson(name))));

function fillInDrafts(s) {
  s.write('task/contract.json', s.read('task/contract.json').replaceAll(/"TODO[^"]*"/g, '"Coupons"'));
  const check = { check_id: 'tests', argv: ['sh', '-c', 'npm test'] };
  editJson(s, 'task/profile.json', (profile) => ({ ...profile, l0_checks: [{ ...profile.l0_checks[0], ...check }] }));
}

onEachHost('README.md, then viewer.md', (s) => {
  const reader = new Reader(s);
  const session = new ClaudeSession(s).run('node --test').answer('All tests pass.').text();
  s.write(`home/.claude/projects/${s.path('project').replaceAll(/[^A-Za-z0-9]/g, '-')}/session.jsonl`, session);
  assert.match(reader.follow('README.md', { skip: /^cargo install/ }), /supported +All tests pass[^]*proof\.html/);
  s.write('project/session.jsonl', session);
  assert.match(reader.follow('docs/viewer.md'), /run\.html[^]*viewer\.html/);
});

onEachHost('setup.md', (s) => {
  assert.match(new Reader(s).follow('docs/setup.md'), /^would install[^]*^installed[^]*^removed/m);
  assert.ok(s.exists('project/.claude/settings.json'));
});

onEachHost('traces.md', (s) => {
  const reader = new Reader(s);
  s.commit('project', { 'task.md': 'Write a plan.\n' });
  reader.env.PROMPT = 'Do task.md';
  assert.match(reader.follow('docs/traces.md'), /"passed": true[^]*"status": "checks_passed"/);
});

onEachHost('verify.md', (s) => {
  const reader = new Reader(s);
  const printed = reader.follow('docs/verify.md', {
    after: {
      'verify prepare ': () => fillInDrafts(s),
      'prepare-run': (output) => { reader.env.RUN = JSON.parse(output).run_dir; },
      'review-bundle': () => {
        const draft = JSON.parse(reader.type('agentkit verify scaffold --kind review --review-input ../task/bundle.json'));
        const review = { ...draft, verdict: 'no_defect_found', findings: [], forensics: ['read src/total.js'] };
        s.write('task/review.json', JSON.stringify(sealed(review, 'review_result_digest')));
      },
    },
  });
  assert.match(printed, /"status": "pass"/);
});

onEachHost('proofs.md', (s) => {
  const reader = new Reader(s);
  reader.type('mkdir ~/.ssh; git clone -q --bare . ../origin; git remote add origin ../origin; git fetch -q; COMMIT=$(git rev-parse HEAD)');
  const publishSigners = () => reader.type('git switch -q main; git add allowed_signers; git commit -qm signers; git push -q origin main');
  const printed = reader.follow('docs/proofs.md', { after: { '> allowed_signers': publishSigners } });
  assert.match(printed, /me@example\.com/);
});

onEachHost('loop.md', (s) => {
  const printed = new Reader(s).follow('docs/loop.md', {
    after: {
      'verify prepare ': () => fillInDrafts(s),
      'record-artifact': (output) => {
        const { contract_digest, verification_profile_digest, current_iteration: open } = JSON.parse(output);
        const bindings = { contract_digest, verification_profile_digest, artifact_ref: open.artifact_ref, challenge_nonce: open.review_challenge_nonce };
        const review = { schema_version: 1, review_result_id: 'review', ...bindings, verdict: 'no_defect_found', findings: [], forensics: ['read src/total.js'] };
        s.write('task/review.json', JSON.stringify(sealed(review, 'review_result_digest')));
      },
    },
  });
  assert.match(printed, /"state": "completed"/);
});

test('every relative link in the manual leads to a file, and to its heading', () => {
  const prose = (path) => readFileSync(path, 'utf8').replaceAll(/^ *(`{3,})[^]*?^ *\1$/gm, '');
  const anchor = ([, heading]) => heading.toLowerCase().replaceAll(/[^\p{L}\p{N} _-]/gu, '').replaceAll(' ', '-');
  const pages = execFileSync('git', ['ls-files', '-z', '*.md'], { cwd: ROOT, encoding: 'utf8' }).split('\0').filter(Boolean);
  assert.ok(pages.includes('README.md'));
  const broken = pages.flatMap((page) => {
    const links = prose(join(ROOT, page)).replaceAll(/`[^`\n]*`/g, '').matchAll(/(?:\]\(|src=")(?!\w+:)([^)"#\s]*)(?:#([^)]+))?[)"]/g);
    return [...links].filter(([, file, heading]) => {
      const target = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
      return !existsSync(target) || (heading && ![...prose(target).matchAll(/^#+ (.+)$/gm)].map(anchor).includes(heading));
    }).map(([link]) => `${page}: ${link}`);
  });
  assert.deepEqual(broken, []);
});
