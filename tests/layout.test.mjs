// The layers that docs/architecture.md draws: a module uses only those before it, and no two siblings use each other.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assert, ROOT } from './support/scratch.mjs';

const CORE = 'core/src';
const COMMANDS = 'wasm/commands/src';

const CORE_LAYERS = ['base', 'languages', 'runners', 'shell', 'trace', 'audit', 'protocol', 'scope', 'agents', 'verify', 'orchestrate', 'log', 'view'];
const COMMAND_LAYERS = ['failure', 'installation', 'platform', 'services', 'cli'];

/** The folders in which no chain of modules may lead back to its start. */
const WITHOUT_CYCLES = [
  [CORE, 'base'], [CORE, 'protocol'], [CORE, 'verify'], [CORE, 'orchestrate'], [CORE, 'agents'],
  [COMMANDS, 'platform'], [COMMANDS, 'services'],
];

/** Each path that a `use` names, with its braces multiplied out. */
function expand(tree) {
  const innermost = /([\w:]*)\{([^{}]*)\}/;
  let flat = tree.replaceAll(/\s+as\s+\w+|\s/g, '');
  while (innermost.test(flat)) {
    flat = flat.replace(innermost, (_, prefix, items) => items.split(',').filter(Boolean).map((item) => prefix + item).join(','));
  }
  return flat.split(',').filter(Boolean);
}

/** The names in `path`, from the crate's root on, as the module `from` means them. */
function resolve(path, from) {
  const names = path.split('::');
  if (names[0] === 'crate') return names.slice(1);
  const levels = names.filter((name) => name === 'super').length;
  return [...from.slice(0, -levels), ...names.slice(levels)];
}

/** Every use of one module by another in the crate at `folder`. Tests and comments may name what they like. */
function uses(folder) {
  const found = [];
  for (const file of readdirSync(join(ROOT, folder), { recursive: true })) {
    if (!file.endsWith('.rs') || /(^|\/)tests(\.rs$|\/)/.test(file) || file === 'lib.rs') continue;
    const from = file.replace(/(\/mod)?\.rs$/, '').split('/');
    const source = readFileSync(join(ROOT, folder, file), 'utf8');
    const code = source.split(/^#\[cfg\(test\)\]\nmod \w+ \{/m)[0].replaceAll(/^\s*\/\/.*$/gm, '');
    const imported = [...code.matchAll(/\buse ((?:crate|super)::[^;]+);/g)].flatMap((match) => expand(match[1]));
    const inline = code.match(/(?<![$\w:])(?:crate|super)(?:::\w+)+/g) ?? [];
    for (const path of [...imported, ...inline]) found.push({ file, from, to: resolve(path, from) });
  }
  return found;
}

const describe = ({ file, to }) => `${file} uses ${to.join('::')}`;

const modulesIn = (folder) => readdirSync(join(ROOT, folder))
  .filter((name) => name.endsWith('.rs') || statSync(join(ROOT, folder, name)).isDirectory())
  .map((name) => name.replace(/\.rs$/, ''))
  .filter((name) => name !== 'lib' && name !== 'mod');

/** The uses between two different modules directly inside `parent`, with the names of both. */
function usesBetweenSiblings(folder, parent) {
  const names = parent.split('/');
  const siblings = modulesIn(join(folder, parent));
  const childOf = (path) => (names.every((name, index) => path[index] === name) ? path[names.length] : undefined);
  return uses(folder)
    .map((use) => ({ ...use, user: childOf(use.from), used: childOf(use.to) }))
    .filter(({ user, used }) => siblings.includes(user) && siblings.includes(used) && user !== used);
}

function leadsTo(links, start, goal) {
  const reached = new Set([start]);
  for (const name of reached) {
    for (const { user, used } of links) if (user === name) reached.add(used);
  }
  return reached.has(goal);
}

for (const [folder, layers] of [[CORE, CORE_LAYERS], [COMMANDS, COMMAND_LAYERS]]) {
  test(`each module of ${folder} is a layer, and uses only those below it`, () => {
    assert.deepEqual(modulesIn(folder).sort(), layers.toSorted());
    const upward = uses(folder).filter(({ from, to }) => layers.indexOf(to[0]) > layers.indexOf(from[0]));
    assert.deepEqual([...new Set(upward.map(describe))], []);
  });
}

for (const [folder, parent] of WITHOUT_CYCLES) {
  test(`the modules of ${folder}/${parent} form no cycle`, () => {
    const links = usesBetweenSiblings(folder, parent);
    assert.notEqual(links.length, 0);
    const inCycles = links.filter(({ user, used }) => leadsTo(links, used, user));
    assert.deepEqual([...new Set(inCycles.map(describe))], []);
  });
}

test('no command uses another', () => {
  assert.deepEqual([...new Set(usesBetweenSiblings(COMMANDS, 'cli/commands').map(describe))], []);
});

/** The layers of the commands in which some file matches `pattern`. */
function layersWith(pattern) {
  const files = readdirSync(join(ROOT, COMMANDS), { recursive: true }).filter((file) => file.endsWith('.rs'));
  const matching = files.filter((file) => pattern.test(readFileSync(join(ROOT, COMMANDS, file), 'utf8')));
  return [...new Set(matching.map((file) => file.split('/')[0]))];
}

test('only the command line knows clap', () => {
  assert.deepEqual(layersWith(/\bclap::/), ['cli']);
});

test('above the platform, a child is started only by System::launch', () => {
  assert.deepEqual(layersWith(/\.spawn\(/), ['platform']);
});
