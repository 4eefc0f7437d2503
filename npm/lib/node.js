// What the library takes from Node. A bundler puts `browser.js` in its place.
'use strict';

const { createHash } = require('node:crypto');
const { readFileSync } = require('node:fs');

/** @returns {Uint8Array<ArrayBuffer>} */
exports.coreBytes = () => readFileSync(`${__dirname}/../dist/library.wasm`);

/**
 * OpenSSL hashes several times faster than the module.
 * @type {((bytes: Uint8Array) => string) | undefined}
 */
exports.fastDigest = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** @type {typeof import('./root.js').run} */
exports.run = (argv, options) => require('./run.js').run(argv, options);
