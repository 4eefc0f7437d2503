// Many writers on one ledger, half of them on each host.
import { setTimeout as sleep } from 'node:timers/promises';
import { Ledger, node } from './support/ledger.mjs';
import { acrossHosts, assert } from './support/scratch.mjs';

const WRITERS = Array.from({ length: 32 }, (_, index) => index);

acrossHosts('of 32 writers, some killed at random, each that said so is in the journal', async (...hosts) => {
  const ledger = Ledger.begin(hosts[0]);
  let seed = 7;
  const below = (limit) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  const [acknowledged, alive] = [[], new Set()];
  let kills = 0;

  async function writer(index) {
    const host = hosts[index % 2];
    for (const id of [`w${index}-a`, `w${index}-b`]) {
      const { child, ended } = host.start(ledger.words('add-node', { input: host.write(`${id}.json`, JSON.stringify(node(id))) }));
      alive.add(child);
      const end = await ended;
      alive.delete(child);
      assert.ok(end === 0 || end === 'SIGKILL', `${id} ended with ${end}`);
      if (end === 0) acknowledged.push(id);
    }
  }

  // Whoever holds the lock is the writer whose death matters most. Its owner's name gives the process.
  async function killer() {
    while (alive.size > 0 && kills < 20) {
      const pid = ledger.lockOwner()?.split('-')[2];
      const victim = below(4) === 0 ? [...alive][below(alive.size)] : [...alive].find((child) => String(child.pid) === pid);
      if (victim?.kill('SIGKILL')) kills += 1;
      await sleep(victim ? below(40) : 1);
    }
  }

  await Promise.all([...WRITERS.map(writer), killer()]);
  assert.ok(kills > 0 && acknowledged.length >= 2 * WRITERS.length - kills, `${kills} kills left ${acknowledged.length} writes`);
  const { nodes, revision } = ledger.add('last');
  assert.deepEqual(acknowledged.filter((id) => !nodes[id]), []);
  assert.deepEqual([Object.keys(nodes).length, ledger.events.length], [revision, revision + 1]);
  const { healthy, findings } = ledger.ok('doctor');
  assert.deepEqual({ healthy, findings }, { healthy: true, findings: [] });
});

acrossHosts('of 32 racing starts exactly one wins', async (...hosts) => {
  const ledger = Ledger.begin(hosts[0]);
  ledger.add('prize');
  const start = (index) => hosts[index % 2].start(['ledger', 'start', 'prize', '--worker', `w${index}`, '--ledger', ledger.dir]).ended;
  const ends = await Promise.all(WRITERS.map(start));
  assert.deepEqual(ends.toSorted(), [0, ...WRITERS.slice(1).map(() => 2)]);
  const { nodes, revision } = ledger.ok('status');
  assert.deepEqual([nodes.prize.dispatch.worker_id, revision], [`w${ends.indexOf(0)}`, 2]);
});
