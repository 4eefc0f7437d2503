#!/usr/bin/env node
// CommonJS, because Node starts an ES module several milliseconds later.
'use strict';

const { readFileSync } = require('node:fs');
const { NodeHost } = require('../host/index.js');

/** For a smaller module, loading `node:v8` takes longer than its flags save. */
const LARGE_MODULE_BYTES = 800_000;

/**
 * V8 compiles a function when it is first called, but would validate all of them up front, and optimise ones that a
 * short command has finished with. The flags are put back at once, because Node's own modules use their cached code
 * only under the flags that it was built with.
 * @param {string} file
 */
function compile(file) {
  const bytes = readFileSync(file);
  if (bytes.length < LARGE_MODULE_BYTES) return new WebAssembly.Module(bytes);

  const { setFlagsFromString } = require('node:v8');
  const usualBudget = process.versions.v8.startsWith('11.') ? 1_800_000 : 13_000_000;
  setFlagsFromString('--wasm-lazy-validation --wasm-tiering-budget=50000000');
  const compiled = new WebAssembly.Module(bytes);
  setFlagsFromString(`--no-wasm-lazy-validation --wasm-tiering-budget=${usualBudget}`);
  return compiled;
}

new NodeHost().run(process.argv.slice(2), compile).then((exit) => process.exit(exit));
