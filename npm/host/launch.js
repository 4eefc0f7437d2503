// How a child is started so that its end is known exactly.
//
// Node's `spawn` reports exit code 0 for a death by a signal that it has no name for, such as Linux's real-time ones. So
// each child gets a parent that reports its end on a spare descriptor, and a child with no report has no exit code.
// The parent leads the session and the process group, and ends right after the child.
'use strict';

const fs = require('node:fs');

/**
 * @typedef {import('./children.js').Program} Program
 * @typedef {{file: string, args: string[], env: Record<string, string | undefined>}} Launch
 */

/** The descriptor on which a parent writes `exited CODE` or `killed SIGNAL`. */
const REPORT_FD = 3;

/** Put before the name of each variable that is meant for the command, so that none of them can affect its parent. */
const VARIABLE_PREFIX = 'AGENTKIT_FOR_CHILD_';

/** What Node itself may need in order to start. */
const LOADER_VARIABLES = ['LD_LIBRARY_PATH', 'DYLD_LIBRARY_PATH'];

/** Where the system looks for a program when there is no `PATH`. */
const DEFAULT_PATH = '/usr/bin:/bin';

/**
 * What to start in order to run `program`. It throws, as the system would, if the program cannot be found or run.
 * @param {Program} program
 * @returns {Launch}
 */
function planLaunch(program) {
  const file = locate(program);
  return program.reopens_output ? underNode(file, program) : underShell(file, program);
}

/**
 * The launch of a user's command. Only `spawnSync` tells every signal from every exit code, and a shell would change the variables.
 * @param {string} file
 * @param {Program} program
 * @returns {Launch}
 */
function underNode(file, { args, env }) {
  const forLoader = LOADER_VARIABLES.map((name) => [name, process.env[name]]);
  const forCommand = env.map(([name, value]) => [VARIABLE_PREFIX + name, value]);
  return {
    file: process.execPath,
    args: [`${__dirname}/parent.js`, file, ...args],
    env: { ELECTRON_RUN_AS_NODE: '1', ...Object.fromEntries([...forLoader, ...forCommand]) },
  };
}

/**
 * The launch of a tool such as git, which one command starts dozens of times. A shell starts far sooner than Node.
 * It reports a signal as an exit code above 128, which is a failure of such a tool too.
 * @param {string} file
 * @param {Program} program
 * @returns {Launch}
 */
function underShell(file, { args, env }) {
  const script = `"$@" ${REPORT_FD}>&-; echo "exited $?" >&${REPORT_FD}`;
  return {
    file: '/bin/sh',
    args: ['-c', script, 'sh', file, ...args],
    // Where `sh` is bash, `SHELLOPTS` could make it stop early or print its commands.
    env: { ...Object.fromEntries(env), SHELLOPTS: undefined },
  };
}

/**
 * Finds the program's file, as `execvp` would.
 * @param {Program} program
 */
function locate({ path, cwd, env }) {
  const searched = env.find(([name]) => name === 'PATH')?.[1] ?? DEFAULT_PATH;
  const folders = searched.split(':').map((folder) => folder || '.');
  const candidates = path.includes('/') ? [path] : folders.map((folder) => `${folder}/${path}`);

  let code = 'ENOENT';
  for (const candidate of candidates) {
    const file = candidate.startsWith('/') ? candidate : `${cwd}/${candidate}`;
    if (!fs.existsSync(file)) continue;
    if (fs.statSync(file).isFile() && isExecutable(file)) return file;
    code = 'EACCES';
  }
  throw Object.assign(new Error('spawn'), { code });
}

/** @param {string} file */
function isExecutable(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * How a child ended. A signal whose number is not known is 0.
 * @param {string} report what its parent wrote
 * @param {NodeJS.Signals | null} parentSignal what killed its parent
 * @returns {import('./children.js').ChildEvent}
 */
function parseEnding(report, parentSignal) {
  const [, kind, number] = /^(exited|killed) (\d+)\n$/.exec(report) ?? [];
  if (kind) return { kind, number: Number(number) };
  return { kind: 'killed', number: parentSignal ? require('node:os').constants.signals[parentSignal] : 0 };
}

module.exports = { REPORT_FD, VARIABLE_PREFIX, parseEnding, planLaunch };
