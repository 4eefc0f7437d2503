// Times agentkit on both hosts, and prints Markdown. It needs GNU time.
//   node tests/bench/bench.mjs [commands | WORKLOAD]...     (SEED=N varies the inputs)
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HOSTS, ROOT, Sandbox } from '../support/sandbox.mjs';
import { WORKLOADS } from './workloads.mjs';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'agentkit-bench-')));
process.on('exit', () => rmSync(scratch, { recursive: true }));
process.env.TIMINGS = join(scratch, 'timings');

/** The longest names first, so that a command is found before its group. */
const COMMANDS = [...readFileSync(join(ROOT, 'docs/reference.md'), 'utf8').matchAll(/^#+ agentkit (.*)$/gm)].map(([, name]) => name).toSorted((a, b) => b.length - a.length);

/** What `work` ran, by command. */
function timings(work) {
  writeFileSync(process.env.TIMINGS, '');
  work();
  const byCommand = new Map();
  for (const record of readFileSync(process.env.TIMINGS, 'utf8').split('\n').filter(Boolean).map((line) => JSON.parse(line))) {
    const command = COMMANDS.find((name) => `${record.words} `.startsWith(`${name} `));
    if (command) byCommand.set(command, [...byCommand.get(command) ?? [], record]);
  }
  return byCommand;
}

/** The median time and the highest peak, on each host. */
const cells = (records = []) => Object.values(HOSTS).map((command) => {
  const own = records.filter((record) => record.host === command.at(-1)).toSorted((a, b) => a.ms - b.ms);
  return own.length === 0 ? 'not run' : `${Number(own[own.length >> 1].ms.toPrecision(2))} ms, ${Math.round(Math.max(...own.map(({ mb }) => mb)))} MB`;
});

const row = (...texts) => console.log(`| ${texts.flat(2).join(' | ')} |`);

function table(...titles) {
  console.log();
  row(titles);
  row(titles.flat().map(() => '---'));
}

/** The black-box tests call every command, so they serve as the small inputs. */
function everyCommand() {
  const tests = readdirSync(join(ROOT, 'tests')).filter((name) => name.endsWith('.test.mjs')).map((name) => join(ROOT, 'tests', name));
  const measured = timings(() => spawnSync(process.execPath, ['--test', '--test-concurrency=1', ...tests], { stdio: 'ignore' }));
  table('Command', Object.keys(HOSTS));
  for (const command of [...measured.keys()].toSorted()) row(`\`${command}\``, cells(measured.get(command)));
}

function tenfold(names) {
  table('Input', 'Command', Object.keys(HOSTS), Object.keys(HOSTS).map((host) => `${host}, tenfold`));
  for (const [size, unit, job] of names.map((name) => WORKLOADS[name])) {
    const [small, large] = [size, size * 10].map((amount) => timings(() => {
      for (const command of Object.values(HOSTS)) {
        const dir = mkdtempSync(join(scratch, 'job-'));
        job(new Sandbox(command, dir), amount);
        rmSync(dir, { recursive: true });
      }
    }));
    const grows = (command) => !command.endsWith('capabilities');
    for (const command of [...small.keys()].filter(grows)) row(`${size} ${unit}`, `\`${command}\``, cells(small.get(command)), cells(large.get(command)));
  }
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : ['commands', ...Object.keys(WORKLOADS)];
if (chosen.includes('commands')) everyCommand();
if (chosen.some((name) => name !== 'commands')) tenfold(chosen.filter((name) => name !== 'commands'));
