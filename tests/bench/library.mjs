// The library against plain JavaScript: JSON.parse, npm's canonicalize and node:crypto.
import assert from 'node:assert/strict';
import { canonicalJson, digestJsonText, envelopeDigest, parseJsonStrict } from 'agentkit';
import canonicalize from 'canonicalize';
import { sha256, times } from '../support/scratch.mjs';
import { duration, median, rounded, row, table } from './report.mjs';

const ROUNDS = 5;
const ROUND_MS = 60;

const plainDigest = (value) => sha256(canonicalize(value));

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

/** Ours in milliseconds, and how many times as fast that is. */
function race(ways) {
  assert.deepEqual(ways[0](), ways[1]());
  const rounds = times(ROUNDS, () => ways.map(millisecondsEach));
  const [ours, plain] = [0, 1].map((way) => median(rounds.map((round) => round[way])));
  return `${rounded(plain / ours)}× (${duration(ours)})`;
}

export function library() {
  table('Job of the library', 'Size', Object.keys(SHAPES));
  for (const [size, bytes] of [['1 KB', 1e3], ['10 MB', 1e7]]) {
    const inputs = Object.values(SHAPES).map((item) => sample(item, bytes));
    for (const [job, prepare] of Object.entries(JOBS)) row(job, size, inputs.map((input) => race(prepare(input))));
  }
}
