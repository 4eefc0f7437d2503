// The library's functions. `functions.js` is checked against these, and wasm/builder/src/subpaths.rs deals them out.

import type { budget, contract, host, ledger, loop, preflight, proof, trace } from './documents.js';

/** A string stands for its UTF-8. */
export type Bytes = string | Uint8Array;

/** `sha256:` and the 64 hex digits of these bytes' hash. */
export function sha256(bytes: Bytes): string;

/** Like `JSON.parse`, but refuses repeated keys, lone surrogates and integers that would be rounded. */
export function parseJsonStrict(text: Bytes): unknown;

/** RFC 8785. Refuses whatever JSON cannot hold, such as `undefined`, `NaN` or a `Date`. */
export function canonicalJson(value: unknown): string;

/** The digest of an object's canonical form, without its top-level key `field`. */
export function envelopeDigest(object: object, field: string): string;

/** The digest of an object's canonical form, without its top-level key `field`: by default, `contract_digest`. */
export function contractDigest(object: object, field?: string): string;

/** The digest of the value in strict JSON text, or its envelope digest in `field`. No value is built, so it is fast. */
export function digestJsonText(text: Bytes, field?: string): string;

export interface DigestKit {
  canonicalJson: typeof canonicalJson;
  envelopeDigest(object: object, field?: string): string;
  sha256: typeof sha256;
  /** Throws where `canonicalJson` would. */
  assertValidUnicode(value: unknown): void;
}

/** The digest functions, throwing your own class. They are strict whatever `strict` says. */
export function createDigestKit(options?: {
  ValidationError?: new (message: string) => Error;
  strict?: boolean;
  defaultDigestField?: string;
}): DigestKit;

/** The digest of one acceptance item's canonical form. */
export function acceptanceItemDigest(item: contract.AcceptanceItem): string;

/** Returns the same object if it keeps every rule. With `requireDigest: false`, its digest is disregarded. */
export function validateContract(value: unknown, options?: { requireDigest?: true }): contract.Terms;
export function validateContract(value: unknown, options: { requireDigest: boolean }): Omit<contract.Terms, 'contract_digest'>;

/** A copy of a draft that keeps every rule, with a fresh `contract_digest`. */
export function normalizeContract(draft: unknown): contract.Terms;

/** The contract with only these acceptance items. Without a `contractId`, it gets a new one. */
export function projectContract(parent: contract.Terms, itemIds: readonly string[], options?: { contractId?: string | null }): contract.Terms;

/** The top-level fields in which two contracts or drafts differ. */
export function contractDiff(left: object, right: object): contract.Diff;

/** A copy of a policy that keeps every rule. */
export function validateReviewPolicy(policy: unknown): contract.ReviewPolicy;

/** Whether one more reviewer may be started. */
export function evaluateReviewBudget(policy: contract.ReviewPolicy, history: readonly budget.PastReview[], request: budget.Request): budget.Decision;

/** What a worker was seen to be able to do, in its normal form. */
export function normalizeEffective(value: unknown): preflight.Effective;

/** What a node needs of its worker, in its normal form. */
export function normalizeRequirements(value: unknown): preflight.Requirements;

/** Whether a worker can do what its node requires, by default at the present time. */
export function checkCapabilities(effective: preflight.Effective | null, requirements: preflight.Requirements, now?: Date): preflight.Decision;

/** What `host` says of its own tools, in its normal form. */
export function normalizeObserved(value: unknown, host: string): host.Descriptor;

/** The digest of a host's tools. */
export function capabilityFingerprint(observed: host.Descriptor): string;

/** A time that exists and has a zone, such as `2026-01-31T08:00:00Z`. A refusal calls it `label`. */
export function parseTime(value: unknown, label?: string): Date;

/** The fuse that a batch's records blow, if any. */
export function evaluateBatchFuse(batch: ledger.Batch): ledger.Fuse | null;

/** A digest of which checks and items failed, whatever the order and the wording. Null if none did. */
export function failureSignature(
  l0Result: { checks: readonly loop.CheckResult[] } | null,
  reviewResult: { findings: readonly loop.Finding[] } | null,
): string | null;

/** Returns the content at once. To return nothing, or to throw, says that it is not at hand. */
export type Reader = (name: string) => Bytes | null | undefined;

export interface AuditOptions {
  /** An absolute path. By default, the folder in which the run began. */
  projectRoot?: string;
  /** Reads a file of the project, by its absolute path: `fs.readFileSync` will do. */
  readFile?: Reader;
  /** Reads the transcript of a sub-agent, by its id, for a session that keeps those in files of their own. */
  readSubagent?: Reader;
}

/** Holds the claims in an agent's last answer against its trace, as `agentkit trace audit --json` does. */
export function auditTrace(trace: Bytes, options?: AuditOptions): trace.Audit;

/** Whom to trust: the keys of an `allowed_signers` file's content, or anyone. */
export type ProofOptions = ({ signers: Bytes; allowUnsigned?: false } | { signers?: never; allowUnsigned: true }) & {
  /** The full id of the commit that it must be about. */
  commit?: string;
  contractDigest?: string;
};

/** Judges a proof as `agentkit proof verify --json` does. A bad proof does not throw: look at `valid`. */
export function verifyProof(proof: Uint8Array, options: ProofOptions): proof.Verdict;
