// The library against plain JavaScript: JSON.parse, npm's canonicalize and node:crypto. Prints one JSON line a case.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { canonicalJson, digestJsonText, envelopeDigest, parseJsonStrict } from 'agentkit';
import canonicalize from 'canonicalize';

const ROUNDS = 9;
const ROUND_MS = 150;

const plainDigest = (value) => `sha256:${createHash('sha256').update(canonicalize(value)).digest('hex')}`;

/** Each shape is a list of these. */
const SHAPES = {
  records: (index) => ({
    requirement: `Item ${index} returns “${index * 7}” and leaves the rest alone`,
    id: `item-${index}`,
    scope: { paths: [`src/part${index % 97}.js`, 'tests/'], mode: index % 3 ? 'write' : null },
    weight: index / 8,
    passed: index % 2 === 0,
  }),
  logs: (index) => ({ line: index, output: `ok ${index} - the "cart" adds up its lines, with tax and discounts\n`.repeat(6) }),
  numbers: (index) => [index, Math.sin(index), -index * 31],
};

/** Each is ours, then the plain way. */
const JOBS = {
  'text to digest': ({ text }) => [() => digestJsonText(text), () => plainDigest(JSON.parse(text))],
  'text to object to digest': ({ text }) => [() => envelopeDigest(parseJsonStrict(text), 'digest'), () => plainDigest(JSON.parse(text))],
  'object to digest': ({ value }) => [() => envelopeDigest(value, 'digest'), () => plainDigest(value)],
  'object to canonical text': ({ value }) => [() => canonicalJson(value), () => canonicalize(value)],
  'text to object': ({ text }) => [() => parseJsonStrict(text), () => JSON.parse(text)],
};

function sample(item, bytes) {
  const items = [];
  for (let size = 0; size < bytes; size += JSON.stringify(items.at(-1)).length) items.push(item(items.length));
  const text = JSON.stringify({ items });
  return { text, value: JSON.parse(text) };
}

/** In CPU time, which other work on the machine disturbs less than the clock's. */
function millisecondsEach(action) {
  const [before, end] = [process.cpuUsage(), performance.now() + ROUND_MS];
  let calls = 0;
  for (; performance.now() < end; calls += 1) action();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / calls;
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const rounded = (number) => Number(number.toPrecision(3));

for (const [size, bytes] of [['1 KB', 1e3], ['10 MB', 1e7]]) {
  for (const [shape, item] of Object.entries(SHAPES)) {
    const input = sample(item, bytes);
    for (const [job, prepare] of Object.entries(JOBS)) {
      const ways = prepare(input);
      assert.deepEqual(ways[0](), ways[1]());
      const rounds = Array.from({ length: ROUNDS }, () => ways.map(millisecondsEach));
      const [ours, plain] = [0, 1].map((way) => median(rounds.map((round) => round[way])));
      console.log(JSON.stringify({ job, size, shape, ms: rounded(ours), plain_ms: rounded(plain), speedup: rounded(plain / ours) }));
    }
  }
}
