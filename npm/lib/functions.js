// Each function converts its arguments, and asks the core. `signatures.d.ts` describes them.
'use strict';

const { withCore } = require('./core.js');
const { bytesOf, isPlain, jsonOf, jsonText, kindOf } = require('./crossing.js');
const { AgentkitError, throwing } = require('./errors.js');
const { fastDigest } = require('./node.js');

const decoder = new TextDecoder();

/** @param {Parameters<typeof withCore<string>>[0]} use */
const ask = (use) => JSON.parse(withCore(use));

/** @param {Uint8Array} bytes */
const digest = (bytes) => fastDigest?.(bytes) ?? withCore((core) => core.digestBytes(bytes));

/** @param {Uint8Array} text @param {string} [leftOut] */
const canonical = (text, leftOut) => withCore((core) => core.canonical(text, leftOut));

/** @param {unknown} field */
function fieldName(field) {
  if (typeof field === 'string' && field.isWellFormed()) return field;
  throw new AgentkitError('field must be the name of the key that holds the digest');
}

/** @param {unknown} now */
function timeOf(now) {
  const time = kindOf(now) === 'Date' && /** @type {Date} */ (now).toJSON();
  if (!time) throw new AgentkitError('now must be a valid Date');
  return jsonOf(time);
}

/**
 * What cannot be read is not at hand, as for the command.
 * @param {import('./signatures.js').Reader | undefined} read @param {string} option
 */
function lenient(read, option) {
  if (read !== undefined && typeof read !== 'function') throw new AgentkitError(`${option} must be a function`);
  return (/** @type {string} */ name) => {
    let content;
    try {
      content = read?.(name);
    } catch {
      return undefined;
    }
    return content === undefined || content === null ? undefined : bytesOf(content, `the result of ${option}`);
  };
}

/** @type {typeof import('./signatures.js')} */
const functions = {
  sha256: (input) => digest(bytesOf(input, 'the input')),
  canonicalJson: (value) => decoder.decode(canonical(jsonOf(value))),
  digestJsonText: (text, field) => digest(canonical(jsonText(text), field === undefined ? field : fieldName(field))),
  contractDigest: (object, field = 'contract_digest') => functions.envelopeDigest(object, field),
  acceptanceItemDigest: (item) => digest(canonical(jsonOf(item, 'item'))),

  envelopeDigest(object, field) {
    const leftOut = fieldName(field);
    return digest(canonical(jsonOf(isPlain(object) ? { ...object, [leftOut]: null } : object), leftOut));
  },

  parseJsonStrict(text) {
    const bytes = jsonText(text);
    canonical(bytes);
    return JSON.parse(decoder.decode(bytes));
  },

  createDigestKit: ({ ValidationError = AgentkitError, defaultDigestField } = {}) => ({
    sha256: throwing(ValidationError, functions.sha256),
    canonicalJson: throwing(ValidationError, functions.canonicalJson),
    assertValidUnicode: throwing(ValidationError, (value) => void canonical(jsonOf(value))),
    envelopeDigest: throwing(ValidationError, (object, field) => functions.envelopeDigest(object, fieldName(field ?? defaultDigestField))),
  }),

  validateContract(contract, { requireDigest = true } = {}) {
    const text = jsonOf(contract, 'contract');
    withCore((core) => (requireDigest === false ? core.normalizeContract(text) : core.checkContract(text)));
    return /** @type {any} */ (contract);
  },

  projectContract(parent, itemIds, { contractId = null } = {}) {
    const random = crypto.getRandomValues(new Uint8Array(16));
    return ask((core) => core.projectContract(jsonOf(parent, 'parent'), jsonOf(itemIds, 'itemIds'), jsonOf(contractId, 'contractId'), random));
  },

  normalizeContract: (draft) => ask((core) => core.normalizeContract(jsonOf(draft, 'contract'))),
  contractDiff: (left, right) => ask((core) => core.contractDiff(jsonOf(left, 'left'), jsonOf(right, 'right'))),

  validateReviewPolicy: (policy) => ask((core) => core.validateReviewPolicy(jsonOf(policy, 'policy'))),
  evaluateReviewBudget: (policy, history, request) =>
    ask((core) => core.evaluateReviewBudget(jsonOf(policy, 'policy'), jsonOf(history, 'history'), jsonOf(request, 'request'))),

  normalizeEffective: (value) => ask((core) => core.normalizeEffective(jsonOf(value, 'effective'))),
  normalizeRequirements: (value) => ask((core) => core.normalizeRequirements(jsonOf(value, 'requirements'))),
  checkCapabilities: (effective, requirements, now = new Date()) =>
    ask((core) => core.checkCapabilities(jsonOf(effective ?? null, 'effective'), jsonOf(requirements, 'requirements'), timeOf(now))),

  normalizeObserved: (value, host) => ask((core) => core.normalizeObserved(jsonOf(value, 'observed'), jsonOf(host, 'host'))),
  capabilityFingerprint: (observed) => ask((core) => core.capabilityFingerprint(jsonOf(observed, 'observed'))),
  parseTime: (value, label = 'time') => new Date(withCore((core) => core.parseTime(jsonOf(value, label), String(label)))),

  evaluateBatchFuse: (batch) => ask((core) => core.evaluateBatchFuse(jsonOf(batch, 'batch'))),
  failureSignature: (l0Result, reviewResult) =>
    ask((core) => core.failureSignature(jsonOf(l0Result ?? null, 'l0Result'), jsonOf(reviewResult ?? null, 'reviewResult'))),

  auditTrace(trace, { readFile, readSubagent, ...options } = {}) {
    const around = { file: lenient(readFile, 'readFile'), subagent: lenient(readSubagent, 'readSubagent') };
    return ask((core) => core.auditTrace(bytesOf(trace, 'the trace'), around, jsonOf(options, 'options')));
  },

  verifyProof(proof, trust) {
    if (kindOf(proof) !== 'Uint8Array') throw new AgentkitError('the proof must be a Uint8Array: it is a zip file');
    const { signers, ...options } = { ...trust };
    return ask((core) => core.verifyProof(proof, signers === undefined ? signers : bytesOf(signers, 'signers'), jsonOf(options, 'options')));
  },
};

module.exports = functions;
