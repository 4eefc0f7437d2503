// With TIMINGS=FILE, every command that a sandbox runs leaves its time and peak memory there, for `make bench`.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';

/** Like `spawnSync`. `about` goes into the record. */
export function spawnTimed(program, args, options, about) {
  const { TIMINGS: file } = process.env;
  if (!file) return spawnSync(program, args, options);
  const start = performance.now();
  const result = spawnSync('/usr/bin/time', ['-q', '-f', '%M', '-o', `${file}.peak`, program, ...args], options);
  const [ms, mb] = [performance.now() - start, Number(readFileSync(`${file}.peak`, 'utf8')) / 1024];
  if (result.status === 0) appendFileSync(file, `${JSON.stringify({ ...about, ms, mb })}\n`);
  return result;
}
