// From JavaScript's values to the bytes that the core reads. Whatever would change on the way is refused, because
// `JSON.stringify` and `TextEncoder` give different values one spelling, and so one digest.
'use strict';

const { AgentkitError } = require('./errors.js');

const MAX_JSON_BYTES = 64 << 20;
const TOO_LARGE = `is larger than the limit of ${MAX_JSON_BYTES >> 20} MiB`;

/** Past the core's limit, which has the last word. This one only ends a cycle. */
const MAX_DEPTH = 256;

const encoder = new TextEncoder();

/** Text as UTF-8, or bytes as they are. @param {unknown} input @param {string} name */
function bytesOf(input, name) {
  if (typeof input === 'string') {
    if (!input.isWellFormed()) throw new AgentkitError(`${name} holds a lone surrogate, which UTF-8 cannot`);
    return encoder.encode(input);
  }
  // Not `instanceof`: test runners and frames have classes of their own.
  if (kindOf(input) === 'Uint8Array') return /** @type {Uint8Array} */ (input);
  throw new AgentkitError(`${name} must be a string or a Uint8Array, not ${describe(input)}`);
}

/** @param {unknown} text @param {string} name */
function jsonText(text, name = 'the text') {
  const bytes = bytesOf(text, name);
  if (bytes.length > MAX_JSON_BYTES) throw new AgentkitError(`${name} ${TOO_LARGE}`);
  return bytes;
}

/** A value as JSON text. @param {unknown} value @param {string} name */
function jsonOf(value, name = 'value') {
  const fault = findFault(value, 0, { bytes: 0 });
  if (fault) throw new AgentkitError(`${name}${fault.path.slice(0, 200)} ${fault.problem}`);
  return jsonText(JSON.stringify(value), name);
}

/**
 * @param {any} value @param {number} depth
 * @param {{bytes: number}} least what the text weighs at least, since shared parts can make a small value huge
 * @returns {{path: string, problem: string} | undefined}
 */
function findFault(value, depth, least) {
  least.bytes += typeof value === 'string' ? value.length + 2 : 1;
  if (least.bytes > MAX_JSON_BYTES) return { path: '', problem: `ends a value that ${TOO_LARGE}` };
  if (typeof value === 'string' || typeof value === 'boolean' || value === null || Number.isFinite(value)) return undefined;
  const isList = Array.isArray(value);
  if (!(isList || isPlain(value)) || typeof value.toJSON === 'function') {
    return { path: '', problem: `is ${describe(value)}, which JSON cannot hold` };
  }
  if (depth === MAX_DEPTH) return { path: '', problem: '… holds itself, or is nested too deeply' };

  const keys = isList ? undefined : Object.keys(value);
  for (let index = 0; index < (keys ?? value).length; index += 1) {
    const key = keys?.[index];
    least.bytes += key?.length ?? 0;
    const fault = findFault(value[key ?? index], depth + 1, least);
    if (fault) return { ...fault, path: (key === undefined ? `[${index}]` : `.${key}`) + fault.path };
  }
  return undefined;
}

/** Made by `{}` in any realm, or with no prototype. @param {unknown} value */
function isPlain(value) {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return true;
  return Object.getPrototypeOf(prototype) === null && prototype.constructor?.name === 'Object';
}

/** @param {unknown} value */
const kindOf = (value) => Object.prototype.toString.call(value).slice('[object '.length, -1);

/** @param {any} value */
function describe(value) {
  if (value === undefined || value === null || typeof value === 'number') return String(value);
  if (typeof value !== 'object') return `a ${typeof value}`;
  return isPlain(value) && 'toJSON' in value ? 'an object with toJSON' : `an instance of ${value.constructor?.name ?? 'a class'}`;
}

module.exports = { bytesOf, isPlain, jsonOf, jsonText, kindOf };
