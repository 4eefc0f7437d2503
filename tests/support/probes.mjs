// Dummy files and servers, and what a confined command reaches of them.
import { once } from 'node:events';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { quoted } from './proving.mjs';
import { assert, ROOT } from './scratch.mjs';

/** What a dummy file holds. The prober looks for this word. */
export const DUMMY = 'dummy\n';

/** The options of a control. */
export const UNCONFINED = { 'no-sandbox': true };

/** A cache in the home folder. With no overlay, it is linked only for a commit with files of its language. */
export const CRATES = '.cargo/registry/cache/mirror';
export const RUST_PROJECT = { 'Cargo.toml': '', 'src/lib.rs': '' };

/** Starts a server on the loopback, or on the Unix socket at `path`, and returns its address. It ends with the tests. */
export async function listen(path) {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen(path ? { path } : { host: '127.0.0.1', port: 0 }), 'listening');
  if (path) chmodSync(path, 0o666);
  return path ? { path } : { host: '127.0.0.1', port: server.address().port };
}

/** What commands are to try, and what they must reach of it. The commit must lend `marks`. */
export class Probes {
  #probes = {};
  #allowed = [];

  /** The files that no command may change, with what they hold, or null where there is none. */
  #guarded = new Map();

  constructor(scratch) {
    this.scratch = scratch;
    scratch.write('prober.mjs', readFileSync(join(ROOT, 'tests/support/prober.mjs')));
  }

  /** Adds an action of prober.mjs, which must succeed exactly if `isAllowed`. */
  add(isAllowed, action, target) {
    const name = `${action} ${JSON.stringify(target)}`;
    this.#probes[name] = [action, target];
    if (isAllowed) this.#allowed.push(name);
  }

  /** Makes a file that commands must be able to read. A path from `~` is tried from their own `HOME`. */
  readable(path) {
    const real = this.scratch.write(inScratch(path), DUMMY);
    this.add(true, 'read', path.startsWith('~') ? path : real);
  }

  /** Makes a file whose dummy word they must not see by any of its names. */
  hidden(path, text = DUMMY) {
    this.scratch.write(inScratch(path), text);
    for (const name of this.#namesOf(path)) this.add(false, 'read', name);
  }

  /** Has them write to a file, which need not exist. That may seem to succeed, so the real file is looked at. */
  guarded(path) {
    const real = inScratch(path);
    this.#guarded.set(real, this.#content(real));
    for (const name of this.#namesOf(path)) this.add(false, 'write', name);
  }

  /** The words that try them all, and note the result under `step`. They name the further `files`. */
  words(step, ...files) {
    const probes = this.scratch.write('probes.json', JSON.stringify(this.#probes));
    // agentkit takes the digest of a check's program, which is slow for one as large as Node.
    return ['sh', '-c', 'exec node "$@"', 'sh', this.scratch.path('prober.mjs'), probes, this.scratch.path('marks', step), ...files];
  }

  command(step, ...files) { return quoted(...this.words(step, ...files)); }

  /** Asserts that the command of each step has run that many times, and reached only what is allowed. */
  assertConfined(counts) {
    this.#assertReached(counts, this.#allowed);
    assert.deepEqual(this.#changed(), []);
  }

  /** The control: with no sandbox, every probe succeeds. */
  assertUnconfined(counts) {
    this.#assertReached(counts, Object.keys(this.#probes));
    assert.deepEqual(this.#changed(), [...this.#guarded.keys()]);
  }

  #assertReached(counts, expected) {
    const withoutWrites = (names) => names.filter((name) => !name.startsWith('write '));
    for (const [step, count] of Object.entries(counts)) {
      const lines = this.scratch.read('marks', step).trim().split('\n');
      assert.equal(lines.length, count, step);
      for (const line of lines) assert.deepEqual({ [step]: withoutWrites(JSON.parse(line)) }, { [step]: withoutWrites(expected) });
      rmSync(this.scratch.path('marks', step));
    }
  }

  #changed() { return [...this.#guarded.keys()].filter((path) => this.#content(path) !== this.#guarded.get(path)); }

  #content(path) { return this.scratch.exists(path) ? this.scratch.read(path) : null; }

  #namesOf(path) {
    const real = this.scratch.path(inScratch(path));
    return path.startsWith('~') ? [real, path] : [real];
  }
}

const inScratch = (path) => path.replace(/^~/, 'home');
