#!/usr/bin/env node
// CommonJS, because Node starts an ES module several milliseconds later.
'use strict';

const v8 = require('node:v8');

// V8 compiles a function when it is first called, but would validate all of them up front. The flag is put back at
// once, because Node's own modules use their cached code only under the flags that it was built with.
v8.setFlagsFromString('--wasm-lazy-validation');
const { run } = require('../dist/agentkit.js');
v8.setFlagsFromString('--no-wasm-lazy-validation');
const { NodeHost } = require('../host/index.js');

const host = new NodeHost();

/** @param {number} code */
function exit(code) {
  host.leave();
  process.exit(code);
}

// A trap surfaces outside the promise, in whichever task was running the module.
process.on('uncaughtException', (error) => {
  const message = `agentkit ran out of memory or met a bug (${error.message}); stored state is intact`;
  host.print(2, Buffer.from(`${JSON.stringify({ error: 'runtime_error', message })}\n`));
  exit(3);
});

run(host, process.argv.slice(2)).then(exit);
