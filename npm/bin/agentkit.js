#!/usr/bin/env node
// CommonJS, because Node starts an ES module several milliseconds later.
'use strict';

const { readFileSync } = require('node:fs');
const v8 = require('node:v8');
const instantiate = require('../dist/commands.js');
const { NodeHost } = require('../host/index.js');

// V8 compiles a function when it is first called, but would validate all of them up front, and optimise ones that a
// short command has finished with. The flags are put back at once, because Node's own modules use their cached code
// only under the flags that it was built with.
const usualBudget = process.versions.v8.startsWith('11.') ? 1_800_000 : 13_000_000;
v8.setFlagsFromString('--wasm-lazy-validation --wasm-tiering-budget=50000000');
const compiled = new WebAssembly.Module(readFileSync(`${__dirname}/../dist/commands.wasm`));
v8.setFlagsFromString(`--no-wasm-lazy-validation --wasm-tiering-budget=${usualBudget}`);

new NodeHost().run(instantiate(compiled), process.argv.slice(2)).then((exit) => process.exit(exit));
