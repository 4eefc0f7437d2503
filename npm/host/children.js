// Child processes, as queues of events that the module takes one at a time.
'use strict';

const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { closeSpare, realPipe } = require('./pipes.js');

/**
 * @typedef {{path: string, args: string[], cwd: string, env: [string, string][], reopens_output: boolean}} Program
 * @typedef {{kind: string, bytes?: Uint8Array, number?: number}} ChildEvent
 * @typedef {{events: ChildEvent[], isDone: boolean, wake: () => void, close: () => void}} Child
 */

/** @type {NodeJS.Signals[]} */
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

class Children {
  /** @type {NodeJS.Signals | undefined} */
  caught;

  /** @type {Map<number, Child>} */
  #running = new Map();

  /** @param {NodeJS.Signals} signal */
  #interrupt = (signal) => {
    this.caught = signal;
    for (const child of this.#running.values()) child.wake();
  };

  /** @param {NodeJS.Signals[]} signals those that end the children, and then this process */
  constructor(signals = INTERRUPTS) {
    for (const signal of signals) process.on(signal, this.#interrupt);
  }

  /** @param {Program} program @param {Uint8Array} stdin */
  spawn({ path, args, cwd, env, reopens_output: needsPipes }, stdin) {
    const pipes = needsPipes && process.platform === 'linux' ? [realPipe(), realPipe()] : undefined;
    /** @type {import('node:child_process').StdioOptions} */
    const stdio = [stdin.length > 0 ? 'pipe' : 'ignore', pipes?.[0].writer ?? 'pipe', pipes?.[1].writer ?? 'pipe'];
    // Node would pass this variable on unasked.
    const exactEnv = { NODE_V8_COVERAGE: undefined, ...Object.fromEntries(env) };
    const started = spawn(path, args, { cwd, env: exactEnv, detached: true, stdio });
    pipes?.forEach((pipe) => fs.closeSync(pipe.writer));
    const outputs = pipes?.map((pipe) => pipe.reader) ?? [started.stdout, started.stderr];
    const close = () => [started.stdin, ...outputs].forEach((stream) => stream?.destroy());
    started.on('error', () => {});
    const { pid } = started;
    if (pid === undefined) {
      close();
      // Node tells why only on a later tick. Unless the file may not be run, something was not found.
      if (path.includes('/')) fs.accessSync(path, fs.constants.X_OK);
      throw Object.assign(new Error('spawn'), { code: 'ENOENT' });
    }

    /** @type {Child} */
    const child = { events: [], isDone: false, wake() {}, close };
    let open = outputs.length + 1;
    /** @param {ChildEvent | undefined} event @param {boolean} isLast */
    const report = (event, isLast) => {
      if (event) child.events.push(event);
      if (isLast) child.isDone = --open === 0;
      if (event || child.isDone) child.wake();
    };
    let unnamedSignal = 0;
    outputs.forEach((stream, index) => {
      if (pipes) stream?.on('end', () => (unnamedSignal ||= fatalSignal(pid)));
      stream?.on('data', (bytes) => report({ kind: index === 0 ? 'stdout' : 'stderr', bytes }, false));
      stream?.on('close', () => report(undefined, true));
    });
    started.on('exit', (code, signal) => {
      const fatal = signal ? require('node:os').constants.signals[signal] : unnamedSignal;
      report(fatal ? { kind: 'killed', number: fatal } : { kind: 'exited', number: code ?? -1 }, true);
    });
    // A child is free not to read its input.
    started.stdin?.on('error', () => {}).end(stdin);
    this.#running.set(pid, child);
    return pid;
  }

  /** @param {number} pid @param {number} timeoutMs */
  async wait(pid, timeoutMs) {
    const child = this.#running.get(pid);
    if (child && child.events.length === 0 && !child.isDone) {
      await new Promise((resolve) => {
        // Timers run before pending I/O is looked at, so a late timer gives that one more turn.
        const timer = setTimeout(() => setImmediate(resolve), timeoutMs);
        child.wake = () => resolve(clearTimeout(timer));
      });
    }
  }

  /** @param {number} pid @returns {ChildEvent} */
  takeEvent(pid) {
    const child = this.#running.get(pid);
    return child?.events.shift() ?? { kind: child?.isDone === false ? 'quiet' : 'done' };
  }

  /** @param {number} pid */
  release(pid) {
    this.#running.get(pid)?.close();
    this.#running.delete(pid);
  }

  leave() {
    for (const pid of this.#running.keys()) {
      try {
        process.kill(-pid, 'SIGKILL');
      } catch {
        // It has ended by itself.
      }
    }
    closeSpare();
    for (const signal of INTERRUPTS) process.off(signal, this.#interrupt);
    if (this.caught) process.kill(process.pid, this.caught);
  }
}

/**
 * Node has no names for Linux's real-time signals, and reports a death by one as exit code 0. A dying process closes its
 * pipes before Node can reap it, and in that moment /proc shows its real status.
 * @param {number} pid
 */
function fatalSignal(pid) {
  try {
    return Number(fs.readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)?.split(' ')[49]) & 0x7f;
  } catch {
    return 0;
  }
}

exports.Children = Children;
