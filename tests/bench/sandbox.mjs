// What each engine adds to a run, and to each of its commands.
import { NO_REVIEWER, Shop } from '../support/proving.mjs';
import { HOSTS, times } from '../support/scratch.mjs';
import { duration, median, row, table } from './report.mjs';
import { onStage } from './stage.mjs';

const ENGINES = { native: ['bubblewrap', 'landlock'], node: ['bubblewrap'], dev: ['bubblewrap', 'landlock'] };
const ROUNDS = 7;
const MANY = 41;

/** The home of someone who works in every language. Each of these is one more mount or rule. */
const FOLDERS = [
  '.cargo/bin', '.cargo/registry', '.cargo/git', '.rustup', 'go/pkg/mod', '.cache/go-build', '.pyenv', '.cache/pip', '.cache/uv',
  '.nvm', '.npm/_cacache', '.local/share/pnpm', '.bun/install/cache', '.m2/repository', '.gradle/caches', '.gradle/wrapper',
];

export async function sandbox() {
  table('Host', 'Engine', 'Added to a run with one check', 'Added to each further command');
  await onStage((s) => {
    for (const folder of FOLDERS) s.write(`home/${folder}/file`, '');
    const shop = new Shop(s);

    const time = (engine, checks) => median(times(ROUNDS, () => {
      const start = performance.now();
      shop.run('awaiting_review', { ...NO_REVIEWER, check: times(checks, (index) => `true ${index}`) }, { AGENTKIT_SANDBOX: engine });
      return performance.now() - start;
    }));

    for (const [host, command] of Object.entries(HOSTS)) {
      s.on(command, () => {
        const [plainOne, plainMany] = [time('off', 1), time('off', MANY)];
        for (const engine of process.platform === 'darwin' ? ['seatbelt'] : ENGINES[host]) {
          const [one, many] = [time(engine, 1) - plainOne, time(engine, MANY) - plainMany];
          row(host, engine, duration(one), duration((many - one) / (MANY - 1)));
        }
      });
    }
  });
}
