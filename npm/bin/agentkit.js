#!/usr/bin/env node
// CommonJS, because Node starts an ES module several milliseconds later.
'use strict';

const { readFileSync } = require('node:fs');
const { NodeHost } = require('../host/index.js');

/** @param {string} file */
const compile = (file) => new WebAssembly.Module(readFileSync(file));

new NodeHost().run(process.argv.slice(2), compile).then((exit) => process.exit(exit));
