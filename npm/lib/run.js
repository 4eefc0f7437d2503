// A command line inside the caller's process, whose streams, folder, variables and signals stay as they are.
'use strict';

const fs = require('node:fs');
const { NodeHost } = require('../host/index.js');
const { toBytes } = require('./arguments.js');
const { throwing } = require('./errors.js');

const STDIN = 0;
const STDOUT = 1;
const STDERR = 2;

/** How soon a command that waits for a child notices an abort. */
const ABORT_POLL_MS = 50;

/** A host that takes its input, folder and variables from the caller, and collects what the command prints. */
class EmbeddedHost extends NodeHost {
  /**
   * The process's signals are the caller's business.
   * @type {NodeJS.Signals[]}
   */
  signals = [];

  /** @type {Record<number, Buffer[]>} */
  #printed = { [STDOUT]: [], [STDERR]: [] };

  /**
   * The open files, which a trap would leave open.
   * @type {Set<number>}
   */
  #files = new Set();

  #stdin;
  #cwd;
  #abort;

  /** @param {import('./root.js').RunOptions} options */
  constructor({ stdin = '', cwd = '.', env = process.env, signal }) {
    super();
    const variables = Object.entries(env).filter(([, value]) => value !== undefined);
    expectWords(variables.flat(), 'env');
    this.variables = Object.fromEntries(variables);
    this.#stdin = throwing(TypeError, toBytes)(stdin, 'stdin');
    this.#cwd = fs.realpathSync.native(cwd);
    this.#abort = signal;
  }

  currentDir() {
    return this.#cwd;
  }

  isTerminal() {
    return false;
  }

  interrupted() {
    return this.#abort?.aborted === true;
  }

  /**
   * @param {number} child
   * @param {number} timeoutMs
   */
  wait(child, timeoutMs) {
    super.wait(child, this.#abort ? Math.min(timeoutMs, ABORT_POLL_MS) : timeoutMs);
  }

  /**
   * @param {number} stream
   * @param {Uint8Array} bytes
   */
  print(stream, bytes) {
    if (stream in this.#printed) this.#printed[stream].push(Buffer.from(bytes));
    else super.print(stream, bytes);
  }

  /**
   * @param {number} file
   * @param {number} limit
   */
  read(file, limit) {
    if (file !== STDIN) return super.read(file, limit);
    const chunk = this.#stdin.subarray(0, limit);
    this.#stdin = this.#stdin.subarray(chunk.length);
    return chunk;
  }

  /** @param {string} path */
  open(path) {
    const file = super.open(path);
    this.#files.add(file);
    return file;
  }

  /** @param {number} file */
  close(file) {
    this.#files.delete(file);
    super.close(file);
  }

  /**
   * Runs a command line, and resolves to its exit code and what it printed.
   * @param {string[]} words
   */
  async capture(words) {
    const exitCode = await this.run(words);
    for (const file of this.#files) this.close(file);
    return {
      exitCode,
      stdout: Buffer.concat(this.#printed[STDOUT]).toString(),
      stderr: Buffer.concat(this.#printed[STDERR]).toString(),
    };
  }
}

/**
 * Refuses what no process could be given.
 * @param {unknown} words
 * @param {string} name
 */
function expectWords(words, name) {
  if (!Array.isArray(words) || ![...words].every(isWord)) {
    throw new TypeError(`${name} must hold only strings, with no NUL and no lone surrogate`);
  }
}

/** @param {unknown} word */
function isWord(word) {
  return typeof word === 'string' && word.isWellFormed() && !word.includes('\0');
}

/** @type {typeof import('./root.js').run} */
exports.run = async (argv, options = {}) => {
  expectWords(argv, 'the array argv');
  options.signal?.throwIfAborted();
  return new EmbeddedHost(options).capture([...argv]);
};
