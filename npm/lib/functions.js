// The library's functions. Each converts its arguments and calls the core. `signatures.d.ts` describes them.
'use strict';

const { withCore } = require('./core.js');
const { isPlainObject, jsonTextToBytes, toBytes, toJson, typeTag } = require('./arguments.js');
const { AgentkitError, throwing } = require('./errors.js');
const { fastDigest } = require('./node.js');

const decoder = new TextDecoder();

/** @type {typeof import('./signatures.js')} */
const functions = {
  sha256(input) {
    return digest(toBytes(input, 'the input'));
  },

  canonicalJson(value) {
    return decoder.decode(canonical(toJson(value)));
  },

  digestJsonText(text, field) {
    const bytes = jsonTextToBytes(text);
    const leftOut = field === undefined ? undefined : fieldName(field);
    return digest(canonical(bytes, leftOut));
  },

  contractDigest(object, field = 'contract_digest') {
    return functions.envelopeDigest(object, field);
  },

  acceptanceItemDigest(item) {
    return digest(canonical(toJson(item, 'item')));
  },

  envelopeDigest(object, field) {
    const leftOut = fieldName(field);
    // The field is left out anyway, so it may hold what JSON cannot.
    const envelope = isPlainObject(object) ? { ...object, [leftOut]: null } : object;
    return digest(canonical(toJson(envelope), leftOut));
  },

  parseJsonStrict(text) {
    const bytes = jsonTextToBytes(text);
    // This throws unless the core's strict reader accepts the text.
    canonical(bytes);
    return JSON.parse(decoder.decode(bytes));
  },

  createDigestKit({ ValidationError = AgentkitError, defaultDigestField } = {}) {
    return {
      sha256: throwing(ValidationError, functions.sha256),
      canonicalJson: throwing(ValidationError, functions.canonicalJson),
      assertValidUnicode: throwing(ValidationError, (value) => {
        canonical(toJson(value));
      }),
      envelopeDigest: throwing(ValidationError, (object, field) => {
        return functions.envelopeDigest(object, fieldName(field ?? defaultDigestField));
      }),
    };
  },

  validateContract(contract, { requireDigest = true } = {}) {
    const text = toJson(contract, 'contract');
    withCore((core) => (requireDigest === false ? core.normalizeContract(text) : core.checkContract(text)));
    return /** @type {any} */ (contract);
  },

  projectContract(parent, itemIds, { contractId = null } = {}) {
    const parentJson = toJson(parent, 'parent');
    const itemIdsJson = toJson(itemIds, 'itemIds');
    const contractIdJson = toJson(contractId, 'contractId');
    const random = crypto.getRandomValues(new Uint8Array(16));
    return callForJson((core) => core.projectContract(parentJson, itemIdsJson, contractIdJson, random));
  },

  normalizeContract(draft) {
    return callForJson((core) => core.normalizeContract(toJson(draft, 'contract')));
  },

  contractDiff(left, right) {
    return callForJson((core) => core.contractDiff(toJson(left, 'left'), toJson(right, 'right')));
  },

  validateReviewPolicy(policy) {
    return callForJson((core) => core.validateReviewPolicy(toJson(policy, 'policy')));
  },

  evaluateReviewBudget(policy, history, request) {
    const policyJson = toJson(policy, 'policy');
    const historyJson = toJson(history, 'history');
    const requestJson = toJson(request, 'request');
    return callForJson((core) => core.evaluateReviewBudget(policyJson, historyJson, requestJson));
  },

  normalizeEffective(value) {
    return callForJson((core) => core.normalizeEffective(toJson(value, 'effective')));
  },

  normalizeRequirements(value) {
    return callForJson((core) => core.normalizeRequirements(toJson(value, 'requirements')));
  },

  checkCapabilities(effective, requirements, now = new Date()) {
    const effectiveJson = toJson(effective ?? null, 'effective');
    const requirementsJson = toJson(requirements, 'requirements');
    return callForJson((core) => core.checkCapabilities(effectiveJson, requirementsJson, dateToJson(now)));
  },

  normalizeObserved(value, host) {
    return callForJson((core) => core.normalizeObserved(toJson(value, 'observed'), toJson(host, 'host')));
  },

  capabilityFingerprint(observed) {
    return callForJson((core) => core.capabilityFingerprint(toJson(observed, 'observed')));
  },

  parseTime(value, label = 'time') {
    const milliseconds = withCore((core) => core.parseTime(toJson(value, label), String(label)));
    return new Date(milliseconds);
  },

  evaluateBatchFuse(batch) {
    return callForJson((core) => core.evaluateBatchFuse(toJson(batch, 'batch')));
  },

  failureSignature(l0Result, reviewResult) {
    const checksJson = toJson(l0Result ?? null, 'l0Result');
    const reviewJson = toJson(reviewResult ?? null, 'reviewResult');
    return callForJson((core) => core.failureSignature(checksJson, reviewJson));
  },

  auditTrace(trace, { readFile, readSubagent, ...options } = {}) {
    const readers = { file: toReader(readFile, 'readFile'), subagent: toReader(readSubagent, 'readSubagent') };
    return callForJson((core) => core.auditTrace(toBytes(trace, 'the trace'), readers, toJson(options, 'options')));
  },

  verifyProof(proof, trust) {
    if (typeTag(proof) !== 'Uint8Array') throw new AgentkitError('the proof must be a Uint8Array: it is a zip file');
    const { signers, ...options } = { ...trust };
    const signersBytes = signers === undefined ? undefined : toBytes(signers, 'signers');
    return callForJson((core) => core.verifyProof(proof, signersBytes, toJson(options, 'options')));
  },
};

/**
 * Calls the core, and parses the JSON that it returns.
 * @param {Parameters<typeof withCore<string>>[0]} call
 */
function callForJson(call) {
  return JSON.parse(withCore(call));
}

/** @param {Uint8Array} bytes */
function digest(bytes) {
  return fastDigest?.(bytes) ?? withCore((core) => core.digestBytes(bytes));
}

/**
 * The canonical form of JSON text, without the top-level key `leftOut`.
 * @param {Uint8Array} text
 * @param {string} [leftOut]
 */
function canonical(text, leftOut) {
  return withCore((core) => core.canonical(text, leftOut));
}

/** @param {unknown} field */
function fieldName(field) {
  if (typeof field === 'string' && field.isWellFormed()) return field;
  throw new AgentkitError('field must be the name of the key that holds the digest');
}

/** @param {unknown} now */
function dateToJson(now) {
  const time = typeTag(now) === 'Date' ? /** @type {Date} */ (now).toJSON() : null;
  if (!time) throw new AgentkitError('now must be a valid Date');
  return toJson(time);
}

/**
 * Wraps a caller's reader for the core. A file that it fails to read counts as missing, as it does for the command.
 * @param {import('./signatures.js').Reader | undefined} read
 * @param {string} option
 */
function toReader(read, option) {
  if (read !== undefined && typeof read !== 'function') throw new AgentkitError(`${option} must be a function`);
  return (/** @type {string} */ name) => {
    let content;
    try {
      content = read?.(name);
    } catch {
      return undefined;
    }
    return content === undefined || content === null ? undefined : toBytes(content, `the result of ${option}`);
  };
}

module.exports = functions;
