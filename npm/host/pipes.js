// What Node calls a pipe is a socket, which Linux will not reopen as `/dev/stderr`. Named pipes are real ones.
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { Socket } = require('node:net');

/** How many pipes are made at once, since making any takes a process. */
const BATCH_SIZE = 8;

/**
 * The pipes that are open and not yet in use.
 * @type {{reader: number, writer: number}[]}
 */
const spare = [];

/** A pipe for a child's output: the descriptor that the child writes to, and a stream that reads it. */
function takeRealPipe() {
  if (spare.length === 0) makeBatch();
  const [{ reader, writer }] = spare.splice(0, 1);
  return { writer, reader: new Socket({ fd: reader, readable: true, writable: false }) };
}

function closeSparePipes() {
  for (const { reader, writer } of spare.splice(0)) {
    fs.closeSync(reader);
    fs.closeSync(writer);
  }
}

function makeBatch() {
  const { TMPDIR = '' } = process.env;
  const folder = fs.mkdtempSync(`${fs.existsSync(TMPDIR) ? TMPDIR : '/tmp'}/agentkit-`);
  try {
    const paths = Array.from({ length: BATCH_SIZE }, (_, index) => `${folder}/${index}`);
    spawnSync('mkfifo', paths, { stdio: 'ignore', env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
    for (const path of paths) {
      const reader = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      const writer = fs.openSync(path, fs.constants.O_WRONLY);
      spare.push({ reader, writer });
      fs.unlinkSync(path);
    }
  } finally {
    fs.rmdirSync(folder);
  }
}

module.exports = { closeSparePipes, takeRealPipe };
