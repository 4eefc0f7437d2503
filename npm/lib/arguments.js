// Converts JavaScript's values to the bytes that the core reads. Whatever would change on the way is refused, because
// `JSON.stringify` and `TextEncoder` give different values one spelling, and so one digest.
'use strict';

const { AgentkitError } = require('./errors.js');

const MAX_JSON_BYTES = 64 << 20;
const TOO_LARGE = `is larger than the limit of ${MAX_JSON_BYTES >> 20} MiB`;

/** The depth at which a value is taken to hold itself. The core's own limit is lower, and has the last word. */
const MAX_DEPTH = 256;

const encoder = new TextEncoder();

/**
 * Text as UTF-8, or bytes as they are.
 * @param {unknown} input
 * @param {string} name
 */
function toBytes(input, name) {
  if (typeof input === 'string') {
    if (!input.isWellFormed()) throw new AgentkitError(`${name} holds a lone surrogate, which UTF-8 cannot`);
    return encoder.encode(input);
  }
  // Not `instanceof`: test runners and frames have classes of their own.
  if (typeTag(input) === 'Uint8Array') return /** @type {Uint8Array} */ (input);
  throw new AgentkitError(`${name} must be a string or a Uint8Array, not ${describe(input)}`);
}

/**
 * JSON text as bytes, within the limit on size.
 * @param {unknown} text
 * @param {string} name
 */
function jsonTextToBytes(text, name = 'the text') {
  const bytes = toBytes(text, name);
  if (bytes.length > MAX_JSON_BYTES) throw new AgentkitError(`${name} ${TOO_LARGE}`);
  return bytes;
}

/**
 * A value as JSON text.
 * @param {unknown} value
 * @param {string} name
 */
function toJson(value, name = 'value') {
  const fault = findFault(value, 0, { bytes: 0 });
  if (fault) throw new AgentkitError(`${name}${fault.path.slice(0, 200)} ${fault.problem}`);
  return jsonTextToBytes(JSON.stringify(value), name);
}

/**
 * Finds the first part of a value that JSON cannot hold.
 * @param {any} value
 * @param {number} depth
 * @param {{bytes: number}} minimumSize a running lower bound on the text's size, since shared parts can make it huge
 * @returns {{path: string, problem: string} | undefined}
 */
function findFault(value, depth, minimumSize) {
  minimumSize.bytes += typeof value === 'string' ? value.length + 2 : 1;
  if (minimumSize.bytes > MAX_JSON_BYTES) return { path: '', problem: `ends a value that ${TOO_LARGE}` };
  if (isJsonScalar(value)) return undefined;

  const isList = Array.isArray(value);
  const isContainer = isList || isPlainObject(value);
  if (!isContainer || typeof value.toJSON === 'function') {
    return { path: '', problem: `is ${describe(value)}, which JSON cannot hold` };
  }
  if (depth === MAX_DEPTH) return { path: '', problem: '… holds itself, or is nested too deeply' };

  if (isList) {
    for (let index = 0; index < value.length; index += 1) {
      const fault = findFault(value[index], depth + 1, minimumSize);
      if (fault) return { ...fault, path: `[${index}]${fault.path}` };
    }
    return undefined;
  }
  for (const key of Object.keys(value)) {
    minimumSize.bytes += key.length;
    const fault = findFault(value[key], depth + 1, minimumSize);
    if (fault) return { ...fault, path: `.${key}${fault.path}` };
  }
  return undefined;
}

/** @param {unknown} value */
function isJsonScalar(value) {
  return typeof value === 'string' || typeof value === 'boolean' || value === null || Number.isFinite(value);
}

/**
 * Whether it was made by `{}` in any realm, or has no prototype.
 * @param {unknown} value
 */
function isPlainObject(value) {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return true;
  return Object.getPrototypeOf(prototype) === null && prototype.constructor?.name === 'Object';
}

/**
 * The built-in class of a value, such as `Date`, in any realm.
 * @param {unknown} value
 */
function typeTag(value) {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

/**
 * What a message calls a value of the wrong type.
 * @param {any} value
 */
function describe(value) {
  if (value === undefined || value === null || typeof value === 'number') return String(value);
  if (typeof value !== 'object') return `a ${typeof value}`;
  if (isPlainObject(value) && 'toJSON' in value) return 'an object with toJSON';
  return `an instance of ${value.constructor?.name ?? 'a class'}`;
}

module.exports = { isPlainObject, jsonTextToBytes, toBytes, toJson, typeTag };
