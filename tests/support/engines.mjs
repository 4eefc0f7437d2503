// Tests that run once on each engine of the sandbox. What the machine has is found without agentkit, so that a fault is never a skip.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { quoted } from './proving.mjs';
import { HOSTS, inScratch, ROOT } from './scratch.mjs';

const IS_ROOT = process.getuid() === 0;
const NOBODY = { uid: 65534, gid: 65534 };

/** The oldest Landlock that agentkit takes, and the system call that tells a kernel's. */
const OLDEST_LANDLOCK = 3;
const PRINT_LANDLOCK_VERSION = 'import ctypes; print(ctypes.CDLL(None).syscall(444, None, 0, 1))';

export const programOnPath = (name) => spawnSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).stdout.trim();

/** A folder that every user can read. It lasts as long as this file's tests. */
const common = mkdtempSync(join(tmpdir(), 'agentkit-engines-'));
chmodSync(common, 0o755);
process.on('exit', () => rmSync(common, { recursive: true, force: true }));

const succeeds = (user, program, ...words) => spawnSync(program, words, { ...user, cwd: '/' }).status === 0;
const bubblewrapRuns = (user, ...options) => succeeds(user, 'bwrap', '--unshare-user', '--unshare-pid', '--ro-bind', '/', '/', '--proc', '/proc', ...options, 'true');

function overlaysWork() {
  const [real, changes, work] = ['real', 'changes', 'work'].map((name) => join(common, name));
  for (const folder of [real, changes, work]) mkdirSync(folder);
  const theyWork = bubblewrapRuns({}, '--overlay-src', real, '--overlay', changes, work, real);
  // The kernel leaves a folder there that nobody may enter.
  succeeds({}, 'chmod', '-R', 'u+rwx', work);
  return theyWork;
}

const HAS_OVERLAYS = overlaysWork();
const LANDLOCK_VERSION = process.platform === 'linux' ? Number(spawnSync('python3', ['-c', PRINT_LANDLOCK_VERSION], { encoding: 'utf8' }).stdout) : 0;

// Each of these gives the reason to skip a test, or false.
export const lacksBubblewrap = (user = {}) => !bubblewrapRuns(user) && 'bubblewrap does not work here';
export const lacksNamespaces = () => !succeeds({}, 'unshare', '--map-root-user', '--net', 'true') && 'user namespaces are denied here';

export function lacksLandlock(host) {
  if (host === 'node') return 'Node has no Landlock';
  return LANDLOCK_VERSION < OLDEST_LANDLOCK && 'this kernel has no Landlock that will do';
}

/** Puts a script first on the PATH of the scratch folder. */
export function install(s, name, script) {
  s.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  s.env.PATH = `${s.path('bin')}:${s.env.PATH}`;
}

/** `name` is the engine's word in a report, and `lacks(host, user)` says why it cannot be tried. */
const ENGINES = [
  {
    title: 'bubblewrap',
    name: 'bubblewrap',
    hasOverlays: true,
    lacks: (_, user) => lacksBubblewrap(user) || (!HAS_OVERLAYS && 'bubblewrap makes no overlays here'),
  },
  {
    title: 'bubblewrap without overlays',
    name: 'bubblewrap',
    hasOverlays: false,
    lacks: (_, user) => lacksBubblewrap(user),
    prepare: (s) => install(s, 'bwrap', `case " $* " in *" --overlay-src "*) exit 1 ;; esac\nexec ${quoted(programOnPath('bwrap'))} "$@"`),
  },
  { title: 'Landlock', name: 'landlock', hasOverlays: false, lacks: lacksLandlock },
];

const copies = new Map();

/** The command of a copy of that host which every user can start. The build may lie in root's home. */
function commandForAll(host) {
  if (!copies.has(host)) {
    const original = host === 'node' ? join(ROOT, 'npm') : HOSTS[host][0];
    const copy = join(common, host);
    cpSync(original, copy, { recursive: true });
    succeeds({}, 'chmod', '-R', 'a+rX', copy);
    copies.set(host, HOSTS[host].map((word) => word.replace(original, copy)));
  }
  return copies.get(host);
}

/** Registers one test of `body(scratch, host)` on each host, unless `lacks(host)` gives a reason. */
export function onEachHostUnless(lacks, name, body) {
  for (const [host, command] of Object.entries(HOSTS)) {
    const skip = lacks(host);
    if (skip) test(`${name} [${host}]`, { skip });
    else inScratch(`${name} [${host}]`, command, (s) => body(s, host));
  }
}

function onEngines(name, { user, lacks }, body) {
  for (const engine of ENGINES) {
    onEachHostUnless((host) => lacks() || engine.lacks(host, user), `${name} [${engine.title}]`, (s, host) => {
      if (user === NOBODY) Object.assign(s, { user, command: commandForAll(host) });
      s.env.AGENTKIT_SANDBOX = engine.name;
      // With no cache to lay one over, an engine that lacks overlays would not be found out.
      s.write('home/.cache/pip/entry', '');
      engine.prepare?.(s);
      return body(s, engine);
    });
  }
}

/** Registers `body(scratch, engine)` as a test on each engine of each host, unless `lacks()` gives a reason. */
export function onEachEngine(name, body, lacks = () => false) {
  onEngines(name, { user: {}, lacks }, body);
}

/** As `onEachEngine`, both as root and as an ordinary user. */
export function asEachUser(name, body, lacks = () => false) {
  onEngines(`${name} [root]`, { user: {}, lacks: () => (IS_ROOT ? lacks() : 'the tests do not run as root') }, body);
  onEngines(`${name} [ordinary user]`, { user: IS_ROOT ? NOBODY : {}, lacks }, body);
}
