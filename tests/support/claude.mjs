// Stands in for Claude Code. It does the two tasks that the guides give it, and prints its trace.
import { readFileSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { ClaudeStream, nativeBlock } from './traces.mjs';

const trace = new ClaudeStream({
  path: () => process.cwd(),
  read: (_, path) => readFileSync(path, 'utf8'),
  write: (path, text) => writeFileSync(relative('project', path), text),
});

if (process.argv.includes('Review docs/spec.md')) {
  trace.read('docs/spec.md').answer('I read all of `docs/spec.md`.');
} else {
  trace.read('task.md').write('plan.md', 'One step.\n').read('plan.md').answer(nativeBlock());
}
process.stdout.write(trace.text());
