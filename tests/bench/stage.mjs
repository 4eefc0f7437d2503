// A scratch folder that can time the commands that are run in it, on every host and from the same state.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { costsOf } from '../support/meter.mjs';
import { assert, HOSTS, ROOT, Scratch } from '../support/scratch.mjs';

const ROUNDS = 3;

/** A command that has taken this long is not run again. */
const ENOUGH_MS = 300;

const headings = [...readFileSync(join(ROOT, 'docs/reference.md'), 'utf8').matchAll(/^#+ agentkit (.*)$/gm)].map(([, name]) => name);

/** Every command of the reference, without the groups. */
export const COMMANDS = headings.filter((name) => !headings.some((other) => other.startsWith(`${name} `)));

/** Does `work` on a new stage, which is then removed. What is not timed runs on the first host. */
export async function onStage(work) {
  const stage = new Stage(Object.values(HOSTS)[0], realpathSync(mkdtempSync(join(tmpdir(), 'agentkit-bench-'))));
  try {
    await work(stage);
    return stage;
  } finally {
    rmSync(stage.dir, { recursive: true });
  }
}

class Stage extends Scratch {
  /** By command: the samples of each host. */
  costs = new Map();

  /** What the timed commands write. It is put back before each sample. */
  written = ['state'];

  #isTiming = false;

  constructor(command, dir) {
    super(command, dir);
    this.env.XDG_STATE_HOME = this.path('state');
    // Git would otherwise pack a large repository in the background, while it is being timed.
    this.git('.', 'config', '--global', 'gc.auto', '0');
  }

  /** Does `work`, and times the first call of each command in it. */
  timing(work) {
    this.#isTiming = true;
    const result = work();
    this.#isTiming = false;
    return result;
  }

  /** Times one command, which must exit with `options.status` or 0, and returns what it printed. */
  time(words, options) { return this.timing(() => this.output(words, options)); }

  /** Does `work` on that host. */
  on(host, work) {
    const { command } = this;
    this.command = host;
    const result = work();
    this.command = command;
    return result;
  }

  run(words, options) {
    const name = COMMANDS.find((command) => command.split(' ').every((word, index) => word === words[index]));
    if (!this.#isTiming || this.costs.has(name)) return super.run(words, options);

    const [restore, results] = [this.#snapshot(), []];
    const sample = () => {
      if (results.length > 0) restore();
      return costsOf(this, () => results.push(super.run(words, options)))[0];
    };
    this.costs.set(name, Object.values(HOSTS).map((host) => this.on(host, () => repeated(sample))));
    const last = results.at(-1);
    for (const { status, stderr } of results) assert.equal(status, last.status, `${name}: ${stderr}${last.stderr}`);
    return last;
  }

  /** Returns a function that puts `written` back as it is now. */
  #snapshot() {
    const mirror = (from, to) => {
      for (const path of this.written) {
        rmSync(this.path(to, path), { recursive: true, force: true });
        mkdirSync(dirname(this.path(to, path)), { recursive: true });
        if (this.exists(from, path)) execFileSync('cp', ['-a', this.path(from, path), this.path(to, path)]);
      }
    };
    mirror('.', 'snapshot');
    return () => mirror('snapshot', '.');
  }
}

function repeated(sample) {
  const samples = [];
  while (samples.length < ROUNDS && samples.reduce((sum, { ms }) => sum + ms, 0) < ENOUGH_MS) samples.push(sample());
  return samples;
}
