#!/usr/bin/env node
// CommonJS, because Node starts an ES module several milliseconds later.
'use strict';

const { NodeHost } = require('../host/index.js');

new NodeHost().run(process.argv.slice(2)).then((exitCode) => process.exit(exitCode));
