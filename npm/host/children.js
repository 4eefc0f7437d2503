// Child processes, as queues of events that the module takes one at a time.
'use strict';

const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { REPORT_FD, endingOf, launchOf } = require('./launch.js');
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
  spawn(program, stdin) {
    const { file, args, env } = launchOf(program);
    const pipes = program.reopens_output && process.platform === 'linux' ? [realPipe(), realPipe()] : undefined;
    /** @type {import('node:child_process').StdioOptions} */
    const stdio = [stdin.length > 0 ? 'pipe' : 'ignore', pipes?.[0].writer ?? 'pipe', pipes?.[1].writer ?? 'pipe', 'pipe'];
    // Node would pass this variable on unasked.
    const exactEnv = { NODE_V8_COVERAGE: undefined, ...env };
    const started = spawn(file, args, { cwd: program.cwd, env: exactEnv, detached: true, stdio });
    pipes?.forEach((pipe) => fs.closeSync(pipe.writer));
    const outputs = pipes?.map((pipe) => pipe.reader) ?? [started.stdout, started.stderr];
    const reportPipe = started.stdio?.[REPORT_FD];
    const close = () => [started.stdin, ...outputs, reportPipe].forEach((stream) => stream?.destroy());
    started.on('error', () => {});
    const { pid } = started;
    if (pid === undefined) {
      close();
      // Node tells why only on a later tick. The program was found, so most likely its folder was not.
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
    outputs.forEach((stream, index) => {
      stream?.on('data', (bytes) => report({ kind: index === 0 ? 'stdout' : 'stderr', bytes }, false));
      stream?.on('close', () => report(undefined, true));
    });
    let parentsReport = '';
    reportPipe?.on('data', (bytes) => (parentsReport += bytes)).on('error', () => {});
    const isReported = new Promise((resolve) => reportPipe?.on('close', resolve));
    started.on('exit', (_, signal) => isReported.then(() => report(endingOf(parentsReport, signal), true)));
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

exports.Children = Children;
