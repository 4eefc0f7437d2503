// Stands for `node.js` in a browser's bundle. The module is inlined, so that the bundler needs no setting.
'use strict';

/** @type {typeof import('./node.js')} */
module.exports = {
  coreBytes() {
    const text = atob(require('../dist/library.base64.js'));
    return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  },
  fastDigest: undefined,
  run: () => Promise.reject(new Error('run needs files and processes, so it works only under Node')),
};
