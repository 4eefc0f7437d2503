// What Node calls a pipe is a socket, which Linux will not reopen as `/dev/stderr`. Named pipes are real ones.
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { Socket } = require('node:net');

/** Making any takes a process, so several are made at once. */
const BATCH = 8;

/** @type {{reader: number, writer: number}[]} */
const spare = [];

exports.realPipe = () => {
  if (spare.length === 0) makeBatch();
  const [{ reader, writer }] = spare.splice(0, 1);
  return { writer, reader: new Socket({ fd: reader, readable: true, writable: false }) };
};

exports.closeSpare = () => spare.splice(0).flatMap(Object.values).forEach((file) => fs.closeSync(file));

function makeBatch() {
  const { TMPDIR = '' } = process.env;
  const folder = fs.mkdtempSync(`${fs.existsSync(TMPDIR) ? TMPDIR : '/tmp'}/agentkit-`);
  try {
    const paths = Array.from({ length: BATCH }, (_, index) => `${folder}/${index}`);
    spawnSync('mkfifo', paths, { stdio: 'ignore', env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
    for (const path of paths) {
      const reader = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      spare.push({ reader, writer: fs.openSync(path, fs.constants.O_WRONLY) });
      fs.unlinkSync(path);
    }
  } finally {
    fs.rmdirSync(folder);
  }
}
