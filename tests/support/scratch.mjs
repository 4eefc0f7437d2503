// Black-box tests: each runs once on each host, in a scratch folder with its own home and Git settings.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readlinkSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import canonicalize from 'canonicalize';

export { assert };

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const ALL_HOSTS = {
  native: [join(ROOT, 'target/release/agentkit')],
  node: [process.execPath, join(ROOT, 'npm/bin/agentkit.js')],
  dev: [resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target', 'debug/examples/dev')],
};

const CHOSEN_HOSTS = (process.env.HOSTS ?? 'native,node').split(',');

/** The command of each host that is tested, by its name. `HOSTS=dev` chooses the build of `make dev`. */
export const HOSTS = Object.fromEntries(CHOSEN_HOSTS.map((name) => [name, ALL_HOSTS[name]]));

/** Registers `body(scratch)` as a test on each host. */
export function onEachHost(name, body) {
  for (const [host, command] of Object.entries(HOSTS)) inScratch(`${name} [${host}]`, command, body);
}

/** Registers one test of `body(native, node)`: two hosts that share a scratch folder. */
export function acrossHosts(name, body) {
  const [first, second = first] = Object.values(HOSTS);
  inScratch(name, first, (scratch) => body(scratch, new Scratch(second, scratch.dir)));
}

/** Registers one test, in a scratch folder that runs `command`. */
export function inScratch(name, command, body) {
  test(name, async (t) => {
    // The space and the accent keep every test honest about paths.
    const dir = realpathSync(mkdtempSync(join(tmpdir(), 'agentkit tést-')));
    t.after(() => rmSync(dir, { recursive: true, force: true }));
    await body(new Scratch(command, dir));
  });
}

export class Scratch {
  #inputs = 0;

  /** The `uid` and `gid` that agentkit and Git run with, if those are not the tests' own. */
  user = {};

  constructor(command, dir) {
    Object.assign(this, { command, dir });
    for (const name of ['home', 'tmp']) mkdirSync(this.path(name), { recursive: true });
    this.env = { PATH: process.env.PATH, HOME: this.path('home'), TMPDIR: this.path('tmp'), GIT_CONFIG_NOSYSTEM: '1' };
    // With this variable, the same tests try another engine of the sandbox.
    if (process.env.AGENTKIT_SANDBOX) this.env.AGENTKIT_SANDBOX = process.env.AGENTKIT_SANDBOX;
    this.write('home/.gitconfig', '[user]\nname = test\nemail = test@example.com\n[protocol "file"]\nallow = always\n');
  }

  path(...parts) { return resolve(this.dir, ...parts); }
  exists(...parts) { return existsSync(this.path(...parts)); }
  read(...parts) { return readFileSync(this.path(...parts), 'utf8'); }
  readJson(...parts) { return JSON.parse(this.read(...parts)); }

  write(name, content, mode) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content, { mode });
    return this.path(name);
  }

  /** Replaces the first `from` in a file, which must hold one. */
  edit(name, from, to) {
    assert.ok(this.read(name).includes(from), `${name} does not hold ${from}`);
    this.write(name, this.read(name).replace(from, to));
  }

  git(repo, ...args) {
    return execFileSync('git', args, { ...this.asUser(), cwd: this.path(repo), env: this.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  /** Commits `files` in `repo`, which is made if need be, and returns the commit's id. */
  commit(repo, files = {}) {
    if (!this.exists(repo, '.git')) this.git('.', 'init', '-q', '-b', 'main', repo);
    for (const [name, content] of Object.entries(files)) this.write(join(repo, name), content);
    this.git(repo, 'add', '-A');
    this.git(repo, 'commit', '-q', '--allow-empty', '-m', 'change');
    return this.git(repo, 'rev-parse', 'HEAD');
  }

  /** Runs agentkit. A word that is no string is written to a JSON file, and stands for its path. */
  run(words, { stdin = '', env = {}, cwd = '.' } = {}) {
    const options = { cwd: this.path(cwd), env: { ...this.env, ...env }, input: stdin, encoding: 'utf8', maxBuffer: 1 << 28 };
    const { status, stdout, stderr } = spawnSync(...this.#line(words), { ...this.asUser(), ...options });
    return { status, stdout, stderr };
  }

  /** Runs a command that must exit with `status`, and returns what it printed. */
  output(words, { status = 0, ...options } = {}) {
    const result = this.run(words, options);
    assert.equal(result.status, status, result.stdout + result.stderr);
    return result.stdout;
  }

  json(words, options) { return JSON.parse(this.output(words, options)); }

  /** Runs a command that must end with the error `code`, in a message that matches `pattern`. */
  refused(words, code, pattern, options) {
    const { status, stdout, stderr } = this.run(words, options);
    assert.deepEqual([status, stdout], [code.startsWith('invalid_') ? 2 : 3, ''], stdout + stderr);
    assert.equal(JSON.parse(stderr).error, code, stderr);
    assert.match(JSON.parse(stderr).message, pattern);
  }

  /** Runs a command that must exit with `status`, and print only one line on stderr, which matches `pattern`. */
  complains(words, status, pattern, options) {
    const result = this.run(words, options);
    assert.deepEqual([result.status, result.stdout, result.stderr.split('\n').length], [status, '', 2], result.stdout + result.stderr);
    assert.match(result.stderr, pattern);
  }

  /** Starts agentkit without waiting. `ended` resolves to its exit code, or to the signal that killed it. */
  start(words, stdio = 'ignore') {
    const child = spawn(...this.#line(words), { ...this.asUser(), cwd: this.dir, env: this.env, stdio });
    return { child, ended: once(child, 'exit').then(([code, signal]) => code ?? signal) };
  }

  /** The options that start a program as `user`, who is first given all that the test has written. */
  asUser() {
    if (this.user.uid !== undefined) execFileSync('chown', ['-R', '-h', `${this.user.uid}:${this.user.gid}`, this.dir]);
    return this.user;
  }

  #line(words) {
    const asText = (word) => (typeof word === 'string' ? word : this.write(`inputs/${this.#inputs += 1}.json`, JSON.stringify(word)));
    return [this.command[0], [...this.command.slice(1), ...words.map(asText)]];
  }
}

export async function until(condition) {
  for (const deadline = Date.now() + 30_000; !condition(); await sleep(20)) assert.ok(Date.now() < deadline, `never true: ${condition}`);
}

/** The living processes that name the scratch folder or work in it. Only Linux shows the second. */
export function survivors(s) {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,stat=,args='], { encoding: 'utf8' }).trim().split('\n');
  const folderOf = (pid) => { try { return readlinkSync(`/proc/${pid}/cwd`); } catch { return ''; } };
  return rows.filter((row) => {
    const [pid, state] = row.trim().split(/\s+/);
    return !state.startsWith('Z') && (row + folderOf(pid)).includes(s.dir.slice(-7));
  });
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const sha256 = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** An envelope with its digest in `key`, worked out without agentkit. */
export function sealed({ ...envelope }, key) {
  delete envelope[key];
  return { ...envelope, [key]: sha256(canonicalize(envelope)) };
}
