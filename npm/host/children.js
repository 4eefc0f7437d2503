// Child processes, as queues of events that the module takes one at a time.
'use strict';

const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { REPORT_FD, parseEnding, planLaunch } = require('./launch.js');
const { closeSparePipes, takeRealPipe } = require('./pipes.js');

/**
 * @typedef {{path: string, args: string[], cwd: string, env: [string, string][], reopens_output: boolean}} Program
 * @typedef {{kind: string, bytes?: Uint8Array, number?: number}} ChildEvent
 * @typedef {import('node:stream').Readable} Readable
 */

/** @type {NodeJS.Signals[]} */
const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** The children that have been started and not yet released. */
class Children {
  /**
   * The latest signal that interrupted the command.
   * @type {NodeJS.Signals | undefined}
   */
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

  /**
   * Starts a program in a session of its own, and returns its process id.
   * @param {Program} program
   * @param {Uint8Array} stdin
   */
  spawn(program, stdin) {
    const child = new Child(program, stdin);
    this.#running.set(child.pid, child);
    return child.pid;
  }

  /**
   * Resolves when the child has an event, the time has run out, or this process is interrupted.
   * @param {number} pid
   * @param {number} timeoutMs
   */
  async wait(pid, timeoutMs) {
    await this.#running.get(pid)?.wait(timeoutMs);
  }

  /**
   * @param {number} pid
   * @returns {ChildEvent}
   */
  takeEvent(pid) {
    return this.#running.get(pid)?.takeEvent() ?? { kind: 'done' };
  }

  /** @param {number} pid */
  release(pid) {
    this.#running.get(pid)?.close();
    this.#running.delete(pid);
  }

  /** Kills what the command left running. If a signal interrupted the command, this process then dies of it. */
  finish() {
    for (const pid of this.#running.keys()) {
      try {
        process.kill(-pid, 'SIGKILL');
      } catch {
        // It has ended by itself.
      }
    }
    closeSparePipes();
    for (const signal of INTERRUPTS) process.off(signal, this.#interrupt);
    if (this.caught) process.kill(process.pid, this.caught);
  }
}

/** One child process, with the events that have not been taken yet. */
class Child {
  /** Ends the current wait, if there is one. */
  wake = () => {};

  /** @type {ChildEvent[]} */
  #events = [];

  /** How many of stdout, stderr and the process itself have not ended yet. */
  #unfinished = 3;

  /** @type {({destroy: () => void} | null | undefined)[]} */
  #streams;

  /**
   * @param {Program} program
   * @param {Uint8Array} stdin
   */
  constructor(program, stdin) {
    const { started, stdout, stderr } = start(program, stdin.length > 0);
    const reportPipe = /** @type {Readable | undefined} */ (started.stdio?.[REPORT_FD]);
    this.#streams = [started.stdin, stdout, stderr, reportPipe];

    started.on('error', () => {});
    if (started.pid === undefined) {
      this.close();
      // Node tells why only on a later tick. The program was found, so most likely its folder was not.
      throw Object.assign(new Error('spawn'), { code: 'ENOENT' });
    }
    this.pid = started.pid;

    this.#watchOutput(stdout, 'stdout');
    this.#watchOutput(stderr, 'stderr');
    this.#watchEnding(started, reportPipe);
    // A child is free not to read its input.
    started.stdin?.on('error', () => {}).end(stdin);
  }

  /** @param {number} timeoutMs */
  async wait(timeoutMs) {
    if (this.#events.length > 0 || this.#unfinished === 0) return;
    await new Promise((resolve) => {
      // Timers run before pending I/O is looked at, so a late timer gives that one more turn.
      const timer = setTimeout(() => setImmediate(resolve), timeoutMs);
      this.wake = () => {
        clearTimeout(timer);
        resolve(undefined);
      };
    });
  }

  /** @returns {ChildEvent} */
  takeEvent() {
    return this.#events.shift() ?? { kind: this.#unfinished === 0 ? 'done' : 'quiet' };
  }

  close() {
    for (const stream of this.#streams) stream?.destroy();
  }

  /**
   * @param {Readable | null} stream
   * @param {'stdout' | 'stderr'} kind
   */
  #watchOutput(stream, kind) {
    stream?.on('data', (bytes) => {
      this.#events.push({ kind, bytes });
      this.wake();
    });
    stream?.on('close', () => {
      this.#unfinished -= 1;
      if (this.#unfinished === 0) this.wake();
    });
  }

  /**
   * The end is known once the child's parent has exited, and its report has been read.
   * @param {import('node:child_process').ChildProcess} parent
   * @param {Readable | undefined} reportPipe
   */
  #watchEnding(parent, reportPipe) {
    let report = '';
    reportPipe?.on('data', (bytes) => {
      report += bytes;
    });
    reportPipe?.on('error', () => {});
    const reportClosed = new Promise((resolve) => reportPipe?.on('close', resolve));

    parent.on('exit', async (_, signal) => {
      await reportClosed;
      this.#events.push(parseEnding(report, signal));
      this.#unfinished -= 1;
      this.wake();
    });
  }
}

/**
 * Starts a program under the parent that `launch.js` chooses, and returns that process with the program's outputs.
 * @param {Program} program
 * @param {boolean} hasInput
 */
function start(program, hasInput) {
  const { file, args, env } = planLaunch(program);
  const stdin = hasInput ? 'pipe' : 'ignore';
  // Node would pass `NODE_V8_COVERAGE` on unasked.
  const options = { cwd: program.cwd, env: { NODE_V8_COVERAGE: undefined, ...env }, detached: true };

  const needsRealPipes = program.reopens_output && process.platform === 'linux';
  if (!needsRealPipes) {
    const started = spawn(file, args, { ...options, stdio: [stdin, 'pipe', 'pipe', 'pipe'] });
    return { started, stdout: started.stdout, stderr: started.stderr };
  }

  const stdout = takeRealPipe();
  const stderr = takeRealPipe();
  const started = spawn(file, args, { ...options, stdio: [stdin, stdout.writer, stderr.writer, 'pipe'] });
  fs.closeSync(stdout.writer);
  fs.closeSync(stderr.writer);
  return { started, stdout: stdout.reader, stderr: stderr.reader };
}

exports.Children = Children;
