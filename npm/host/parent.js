// The parent of a user's command under Node. It runs the command, and reports how that ended.
// `launch.js` says why it is needed, and how it is started.
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { REPORT_FD, VARIABLE_PREFIX } = require('./launch.js');

/** A command may send these to its whole group and live on, and agentkit sends SIGTERM. Its report is still wanted. */
const IGNORED_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'];

for (const signal of IGNORED_SIGNALS) process.on(signal, () => {});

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
