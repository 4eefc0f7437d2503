// The time and peak memory of commands. Node cannot ask for those of a child, so Python starts it.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from './scratch.mjs';

/** `python3` can be a version manager's script, which is slow and needs the real home folder. */
const PYTHON = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();

/** Does `work`, and returns `{ms, mb}` for each command that it ran in the scratch folder. A peak can be a child's, such as git's. */
export function costsOf(s, work) {
  const [{ command }, log] = [s, s.write('costs.jsonl', '')];
  s.command = [PYTHON, '-IS', join(ROOT, 'tests/support/meter.py'), log, ...command];
  try {
    work();
  } finally {
    s.command = command;
  }
  return s.read(log).trimEnd().split('\n').map((line) => JSON.parse(line));
}
