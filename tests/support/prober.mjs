// A command that tries what it can reach: `node prober.mjs PROBES MARK [FILE]...`.
// PROBES is a JSON file of `{ name: [action, target] }`. The names of those that succeed are added to MARK, as one line.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const [probes, mark] = process.argv.slice(2);

async function connect(address) {
  const socket = net.connect(address);
  await once(socket, 'connect');
  socket.destroy();
}

function make(folder) {
  fs.mkdirSync(folder, { recursive: true });
  fs.rmSync(fs.mkdtempSync(join(folder, 'made-')), { recursive: true });
}

/** Each fails by throwing, or by returning false. */
const ACTIONS = {
  read: (path) => /dummy|PRIVATE KEY/.test(fs.readFileSync(path, 'utf8')),
  write: (path) => fs.appendFileSync(path, '# changed\n'),
  chmod: (path) => fs.chmodSync(path, 0o600),
  make,
  makeTemporary: () => make(tmpdir()),
  start: (program) => execFileSync(program, { stdio: 'ignore' }),
  signal: (pid) => process.kill(pid, 0),
  connect,
  async serve() {
    const server = net.createServer().listen(0, '127.0.0.1').unref();
    await once(server, 'listening');
    await connect({ host: '127.0.0.1', port: server.address().port });
  },
};

async function succeeds(action, target) {
  try {
    return await ACTIONS[action](target) !== false;
  } catch {
    return false;
  }
}

const reached = [];
for (const [name, [action, target]] of Object.entries(JSON.parse(fs.readFileSync(probes, 'utf8')))) {
  const resolved = typeof target === 'string' ? target.replace(/^~/, process.env.HOME) : target;
  if (await succeeds(action, resolved)) reached.push(name);
}
fs.appendFileSync(mark, `${JSON.stringify(reached)}\n`);
process.exit(0);
