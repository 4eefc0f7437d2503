// The `Host` trait of wasm/host, which documents each method.
// Only `fs` is loaded up front: every other module costs a millisecond or more that most commands can save.
'use strict';

const fs = require('node:fs');

const DIST = `${__dirname}/../dist`;
const STDERR = 2;

/** The exit code of the protocol's `runtime_error`. */
const RUNTIME_ERROR_EXIT = 3;

/**
 * The compiled commands. Each command line gets an instance of its own.
 * @type {WebAssembly.Module | undefined}
 */
let compiled;

/** The buffer that files are read into. Its pages cost nothing until they are filled. */
const READ_BUFFER = Buffer.allocUnsafe(256 * 1024);

/** The files, processes, clocks and randomness of this Node process. */
class NodeHost {
  /** @type {import('./children.js').Children | undefined} */
  #children;

  /**
   * The promise that the paused command waits for.
   * @type {Promise<unknown> | undefined}
   */
  pending;

  /**
   * The signals that interrupt a command, if not the usual ones.
   * @type {NodeJS.Signals[] | undefined}
   */
  signals;

  /** The environment that the command sees. */
  variables = process.env;

  environment() {
    return Object.entries(this.variables)
      .map(([name, value]) => `${name}=${value}`)
      .join('\0');
  }

  currentDir() {
    return process.cwd();
  }

  hostname() {
    return require('node:os').hostname();
  }

  pid() {
    return process.pid;
  }

  sourcesDigest() {
    return fs.readFileSync(`${DIST}/sources-digest.txt`, 'utf8');
  }

  /** @param {string} path */
  page(path) {
    return fs.readFileSync(`${DIST}/pages/${path}`, 'utf8');
  }

  viewerPage() {
    return fs.readFileSync(`${DIST}/viewer.html`);
  }

  nowMs() {
    return Date.now();
  }

  monotonicMs() {
    return process.uptime() * 1000;
  }

  /** @param {Uint8Array} into */
  random(into) {
    withFile('/dev/urandom', (file) => fs.readSync(file, into));
  }

  /** @param {number} stream */
  isTerminal(stream) {
    return fs.fstatSync(stream).isCharacterDevice() && require('node:tty').isatty(stream);
  }

  /**
   * @param {number} stream
   * @param {Uint8Array} bytes
   */
  print(stream, bytes) {
    let written = 0;
    while (written < bytes.length) {
      written += retryWhenReady(() => fs.writeSync(stream, bytes, written));
    }
  }

  /** @param {string} path */
  open(path) {
    return fs.openSync(path, 'r');
  }

  /**
   * The result lasts until the next read.
   * @param {number} file
   * @param {number} limit
   * @returns {Uint8Array}
   */
  read(file, limit) {
    const wanted = Math.min(limit, READ_BUFFER.length);
    const length = retryWhenReady(() => fs.readSync(file, READ_BUFFER, 0, wanted, null));
    return READ_BUFFER.subarray(0, length);
  }

  /** @param {number} file */
  close(file) {
    fs.closeSync(file);
  }

  /**
   * @param {string} path
   * @param {Uint8Array} into
   */
  hashFile(path, into) {
    const hash = require('node:crypto').createHash('sha256');
    withFile(path, (file) => {
      for (;;) {
        const length = fs.readSync(file, READ_BUFFER);
        if (length === 0) return;
        hash.update(READ_BUFFER.subarray(0, length));
      }
    });
    into.set(hash.digest());
  }

  /**
   * @param {string} path
   * @param {Uint8Array} bytes
   * @param {number} mode
   */
  create(path, bytes, mode) {
    fs.writeFileSync(path, bytes, { flag: 'wx', mode });
  }

  /**
   * @param {string} path
   * @param {Uint8Array} bytes
   */
  append(path, bytes) {
    withFile(path, (file) => this.print(file, bytes), fs.constants.O_WRONLY | fs.constants.O_APPEND);
  }

  /**
   * @param {string} path
   * @param {number} size
   */
  truncate(path, size) {
    fs.truncateSync(path, size);
  }

  /**
   * @param {string} path
   * @param {number} mode
   */
  chmod(path, mode) {
    fs.chmodSync(path, mode);
  }

  /** @param {string} path */
  sync(path) {
    withFile(path, fs.fsyncSync);
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  rename(from, to) {
    fs.renameSync(from, to);
  }

  /** @param {string} path */
  removeFile(path) {
    fs.unlinkSync(path);
  }

  /** @param {string} path */
  makeDir(path) {
    fs.mkdirSync(path, 0o700);
  }

  /** @param {string} path */
  listDir(path) {
    return fs.readdirSync(path);
  }

  /** @param {string} path */
  removeDir(path) {
    fs.rmdirSync(path);
  }

  /** @param {string} path */
  removeTree(path) {
    fs.rmSync(path, { recursive: true });
  }

  /**
   * @param {string} path
   * @param {boolean} followLinks
   */
  stat(path, followLinks) {
    const stat = followLinks ? fs.statSync : fs.lstatSync;
    return stat(path, { throwIfNoEntry: false });
  }

  /**
   * @param {string} path
   * @param {number} rights
   */
  access(path, rights) {
    fs.accessSync(path, rights);
  }

  /** @param {string} path */
  realPath(path) {
    return fs.realpathSync.native(path);
  }

  /** @param {string} path */
  readLink(path) {
    return fs.readlinkSync(path);
  }

  /**
   * @param {string} target
   * @param {string} path
   */
  makeLink(target, path) {
    fs.symlinkSync(target, path);
  }

  /** Node cannot make Landlock's system calls. */
  landlockLauncher() {
    throw Object.assign(new Error('landlock'), { code: 'ENOSYS' });
  }

  /**
   * @param {import('./children.js').Program} program
   * @param {Uint8Array} stdin
   */
  spawn(program, stdin) {
    const { Children } = require('./children.js');
    this.#children ??= new Children(this.signals);
    return this.#children.spawn(program, stdin);
  }

  /**
   * @param {number} child
   * @param {number} timeoutMs
   */
  wait(child, timeoutMs) {
    this.pending = this.#children?.wait(child, timeoutMs);
  }

  /** @param {number} child */
  takeEvent(child) {
    return this.#children?.takeEvent(child);
  }

  /** @param {number} child */
  release(child) {
    this.#children?.release(child);
  }

  /**
   * @param {number} target
   * @param {number} signal
   */
  signal(target, signal) {
    process.kill(target, signal);
  }

  interrupted() {
    return this.#children?.caught !== undefined;
  }

  /**
   * Timers run before signals are looked at, so it gives those one more turn.
   * @param {number} ms
   */
  sleep(ms) {
    this.pending = new Promise((resolve) => setTimeout(() => setImmediate(resolve), ms));
  }

  /**
   * Runs a command line, and resolves to its exit code.
   * @param {string[]} words
   */
  async run(words) {
    try {
      compiled ??= new WebAssembly.Module(fs.readFileSync(`${DIST}/commands.wasm`));
      const { RunningCommand } = require('../dist/commands.js')(compiled);
      const command = new RunningCommand(this, words);
      for (;;) {
        const exitCode = command.resume();
        if (exitCode !== undefined) return exitCode;
        await this.pending;
      }
    } catch (trap) {
      const report = JSON.stringify({ error: 'runtime_error', message: explainTrap(trap) });
      this.print(STDERR, Buffer.from(`${report}\n`));
      return RUNTIME_ERROR_EXIT;
    } finally {
      this.#children?.finish();
    }
  }
}

/**
 * Why the module did not start or did not finish.
 * @param {unknown} trap
 */
function explainTrap(trap) {
  if (String(trap).includes('Cannot allocate Wasm memory')) {
    return (
      'Node could not reserve 10 GiB of address space, most of which it never uses; raise `ulimit -v`, ' +
      'or set NODE_OPTIONS=--disable-wasm-trap-handler, with which Node 20.15 and later need far less'
    );
  }
  return `agentkit ran out of memory or met a bug (${trap}); stored state is intact`;
}

/**
 * Opens a file, calls `use` with its descriptor, and closes it.
 * @template T
 * @param {string} path
 * @param {(file: number) => T} use
 * @param {number} flags
 */
function withFile(path, use, flags = fs.constants.O_RDONLY) {
  const file = fs.openSync(path, flags);
  try {
    return use(file);
  } finally {
    fs.closeSync(file);
  }
}

/**
 * Repeats a read or a write until the stream is ready. Whoever shares a standard stream may have left it non-blocking.
 * @param {() => number} transfer
 */
function retryWhenReady(transfer) {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EAGAIN') throw error;
      // This sleeps for a millisecond.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

exports.NodeHost = NodeHost;
