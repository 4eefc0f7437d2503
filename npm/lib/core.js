// The one instance of the core, made when it is first needed.
'use strict';

const instantiate = require('../dist/library.js');
const { AgentkitError } = require('./errors.js');
const { coreBytes } = require('./node.js');

/** @type {WebAssembly.Module | undefined} */
let compiled;

/** @type {ReturnType<typeof instantiate> | undefined} */
let instance;

/**
 * Calls the core. It refuses bad input by throwing a string, which becomes an `AgentkitError`.
 * @template T
 * @param {(core: ReturnType<typeof instantiate>) => T} use
 */
exports.withCore = (use) => {
  compiled ??= new WebAssembly.Module(coreBytes());
  instance ??= instantiate(compiled);
  try {
    return use(instance);
  } catch (thrown) {
    if (typeof thrown === 'string') throw new AgentkitError(thrown);
    // Anything else has unwound the module's stack halfway through a call.
    instance = undefined;
    if (!(thrown instanceof WebAssembly.RuntimeError)) throw thrown;
    throw new Error('agentkit ran out of memory or met a bug; the next call starts afresh', { cause: thrown });
  }
};
