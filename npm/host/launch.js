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

const REPORT_FD = 3;

/** Put before the name of each variable that is meant for the command, so that none of them can affect its parent. */
const VARIABLE_MARK = 'AGENTKIT_FOR_CHILD_';

/** What Node itself may need in order to start. */
const LOADER_VARIABLES = ['LD_LIBRARY_PATH', 'DYLD_LIBRARY_PATH'];

/** Where the system looks for a program when there is no `PATH`. */
const DEFAULT_PATH = '/usr/bin:/bin';

/**
 * What to start in order to run `program`. It throws, as the system would, if the program cannot be found or run.
 * @param {Program} program @returns {Launch}
 */
function launchOf(program) {
  const file = locate(program);
  return program.reopens_output ? underNode(file, program) : underShell(file, program);
}

/**
 * A user's command. Only `spawnSync` tells every signal from every exit code, and a shell would change the variables.
 * @param {string} file @param {Program} program @returns {Launch}
 */
function underNode(file, { args, env }) {
  const forLoader = LOADER_VARIABLES.map((name) => [name, process.env[name]]);
  const forCommand = env.map(([name, value]) => [VARIABLE_MARK + name, value]);
  return {
    file: process.execPath,
    args: [`${__dirname}/parent.js`, file, ...args],
    env: { ELECTRON_RUN_AS_NODE: '1', ...Object.fromEntries([...forLoader, ...forCommand]) },
  };
}

/**
 * A tool that agentkit asks, such as git, which a command starts dozens of times. A shell starts far sooner than Node.
 * It reports a signal as an exit code above 128, which is a failure of such a tool too.
 * @param {string} file @param {Program} program @returns {Launch}
 */
function underShell(file, { args, env }) {
  const script = `"$@" ${REPORT_FD}>&-; echo "exited $?" >&${REPORT_FD}`;
  // Where `sh` is bash, this variable could make it stop early or print its commands.
  return { file: '/bin/sh', args: ['-c', script, 'sh', file, ...args], env: { ...Object.fromEntries(env), SHELLOPTS: undefined } };
}

/** The program's file. @param {Program} program */
function locate({ path, cwd, env }) {
  const searched = env.find(([name]) => name === 'PATH')?.[1] ?? DEFAULT_PATH;
  const candidates = path.includes('/') ? [path] : searched.split(':').map((folder) => `${folder || '.'}/${path}`);
  let code = 'ENOENT';
  for (const candidate of candidates) {
    const file = candidate.startsWith('/') ? candidate : `${cwd}/${candidate}`;
    const stat = fs.existsSync(file) ? fs.statSync(file) : undefined;
    if (stat?.isFile() && mayRun(file)) return file;
    if (stat) code = 'EACCES';
  }
  throw Object.assign(new Error('spawn'), { code });
}

/** @param {string} file */
function mayRun(file) {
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
function endingOf(report, parentSignal) {
  const [, kind, number] = /^(exited|killed) (\d+)\n$/.exec(report) ?? [];
  if (kind) return { kind, number: Number(number) };
  return { kind: 'killed', number: parentSignal ? require('node:os').constants.signals[parentSignal] : 0 };
}

module.exports = { REPORT_FD, VARIABLE_MARK, endingOf, launchOf };
