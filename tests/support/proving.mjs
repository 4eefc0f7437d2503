// A repository with a change to verify, scripted reviewers, keys, and proofs to take apart.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { assert, ROOT, sha256 } from './scratch.mjs';

export const quoted = (...words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
export const sh = (script) => quoted('sh', '-c', script);

/** The sandbox lets a command read the files that its words name, so they name both modules. */
const SCRIPTED_REVIEWER = [process.execPath, join(ROOT, 'tests/support/reviewer.mjs'), join(ROOT, 'tests/support/traces.mjs')];

/** `steps` runs in another process, so it can use no outer variable. */
export const reviewer = (steps, ...format) => ({ 'reviewer-command': quoted(...SCRIPTED_REVIEWER, String(steps), ...format) });
export const READS_THE_DIFF = ({ run, diff, answer }) => { run.read(diff); answer(); };
export const NO_REVIEWER = { 'reviewer-command': undefined };

export const flags = (options) => Object.entries(options).flatMap(([name, values]) => [values ?? []].flat().flatMap((value) => (value === true ? [`--${name}`] : [`--${name}`, value])));

/** An agentkit.toml whose `[sandbox]` has these settings, as files to commit. */
export function sandboxWith(settings) {
  const lines = Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
  return { 'agentkit.toml': `[sandbox]\n${lines.join('')}` };
}

/** Makes the folder `marks`, through which a test watches confined commands, and returns the files that lend it. */
export function lendingMarks(scratch) {
  mkdirSync(scratch.path('marks'), { recursive: true });
  return sandboxWith({ write: [scratch.path('marks')] });
}

const EXITS = { pass: 0, fail: 1, undecidable: 1, blocked_safety: 1, awaiting_review: 4, review_rejected: 4 };

/** `main` has `files`. The branch `work` changes line 2 of cart.js, and makes `change`, where null deletes. */
export class Shop {
  constructor(scratch, files = {}, change = {}) {
    Object.assign(this, { scratch, dir: scratch.path('shop') });
    this.base = scratch.commit('shop', { '.gitignore': 'build/\n', 'cart.js': 'let total = price;\ntotal -= 0;\nexport { total };\n', ...files });
    this.git('checkout', '-q', '-b', 'work');
    this.commit({ 'cart.js': 'let total = price;\ntotal -= coupon;\nexport { total };\n', ...change });
  }

  git(...args) { return this.scratch.git('shop', ...args); }

  commit(files) {
    for (const [path] of Object.entries(files).filter(([, text]) => text === null)) rmSync(join(this.dir, path));
    this.head = this.scratch.commit('shop', Object.fromEntries(Object.entries(files).filter(([, text]) => text !== null)));
  }

  words(options) {
    const usual = { workdir: this.dir, check: 'grep coupon cart.js', require: 'Coupons lower the total', ...reviewer(READS_THE_DIFF), json: true };
    return ['verify', 'run', ...flags({ ...usual, ...options })];
  }

  /** Runs it, asserts the status and its exit code, and returns the report. */
  run(status, options, env) {
    const report = this.scratch.json(this.words(options), { status: EXITS[status], env });
    assert.equal(report.status, status, JSON.stringify(report));
    return report;
  }

  refused(code, pattern, options, env) { this.scratch.refused(this.words(options), code, pattern, { env }); }

  /** Returns the gates' judgement of a review that they reject for exactly that. */
  rejected(problem, steps, ...format) {
    const { review } = this.run('review_rejected', reviewer(steps, ...format));
    assert.deepEqual(review.problems, [problem], String(steps));
    return review;
  }
}

/** A key from ssh-keygen, and an allowed_signers file that lists it. */
export function newKey(scratch, name, ...options) {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', scratch.path(name), ...options]);
  return { key: scratch.path(name), signers: scratch.write(`${name}.signers`, `${name}@example.com ${scratch.read(`${name}.pub`)}`) };
}

/** The verdict of `proof verify`, or of `proof gate`, which must have exactly these problems. */
export function judged(scratch, words, problems) {
  const verdict = scratch.json(['proof', ...words, '--json'], { status: problems.length === 0 ? 0 : 1 });
  assert.deepEqual(verdict.problems, problems, JSON.stringify(verdict));
  return verdict;
}

/** Runs a script that has `json`, `sys` and `zipfile`, on the file `sys.argv[1]`. */
export const python = (script, path, input) => execFileSync('python3', ['-c', `import json, sys, zipfile\n${script}`, path], { input, encoding: 'utf8' });

/** A proof's members by name, as another zip reader finds them. */
export const unzip = (path) => JSON.parse(python('z = zipfile.ZipFile(sys.argv[1]); json.dump({n: z.read(n).decode() for n in z.namelist()}, sys.stdout)', path));

export function zip(path, members) {
  python('with zipfile.ZipFile(sys.argv[1], "w") as z: [z.writestr(n, t) for n, t in json.load(sys.stdin).items()]', path, JSON.stringify(members));
  return path;
}

export const statementOf = (members) => JSON.parse(Buffer.from(JSON.parse(members['attestation.json']).payload, 'base64'));

/** Edits a member as a careful forger would: its name and every digest of it follow. */
export function forged(members, name, edit) {
  const { 'attestation.json': attestation, ...parts } = { ...members, [name]: edit(members[name]) };
  const follow = (text) => text.replaceAll(sha256(members[name]).slice(7), sha256(parts[name]).slice(7));
  const renamed = Object.fromEntries(Object.entries(parts).map(([member, text]) => [follow(member), follow(text)]));
  const predicate = { members: Object.fromEntries(Object.entries(renamed).map(([member, text]) => [member, sha256(text)])) };
  const payload = Buffer.from(JSON.stringify({ ...statementOf(members), predicate })).toString('base64');
  return { ...renamed, 'attestation.json': JSON.stringify({ ...JSON.parse(attestation), payload }) };
}
