// The parent of a user's command under Node. It runs the command, and reports how that ended.
// `launch.js` says why it is needed, and how it is started.
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { REPORT_FD, VARIABLE_PREFIX } = require('./launch.js');

/** A command may send these to its whole group and live on, and agentkit sends SIGTERM. Its report is still wanted. */
const IGNORED_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'];

/** `O_CLOEXEC` on Linux. */
const CLOSES_ON_EXEC = 0o2000000;

/**
 * Closes the files that agentkit was started with, such as the key in `--key /dev/fd/63`, which would pass any sandbox.
 * Node sees to that only for the lowest numbers on Linux, and for all on macOS.
 */
function closeInheritedFiles() {
  const folder = '/proc/self/fdinfo';
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    // One of the names is the listing's own, and is gone by now.
    if (Number(name) <= REPORT_FD || !fs.existsSync(`${folder}/${name}`)) continue;
    const [, flags] = /^flags:\s*(\d+)/m.exec(fs.readFileSync(`${folder}/${name}`, 'utf8')) ?? [];
    if ((parseInt(flags, 8) & CLOSES_ON_EXEC) === 0) fs.closeSync(Number(name));
  }
}

for (const signal of IGNORED_SIGNALS) process.on(signal, () => {});
closeInheritedFiles();

const [path, ...args] = process.argv.slice(2);
const variables = Object.entries(process.env).filter(([name]) => name.startsWith(VARIABLE_PREFIX));
const env = Object.fromEntries(variables.map(([name, value]) => [name.slice(VARIABLE_PREFIX.length), value]));
const { error, signal, status } = spawnSync(path, args, { env, stdio: 'inherit' });

if (error) {
  fs.writeSync(2, `cannot start ${path}: ${/** @type {NodeJS.ErrnoException} */ (error).code}\n`);
} else if (signal) {
  fs.writeSync(REPORT_FD, `killed ${require('node:os').constants.signals[signal]}\n`);
} else if (status !== null) {
  fs.writeSync(REPORT_FD, `exited ${status}\n`);
}
process.exit();
