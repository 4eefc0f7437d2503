// Generated from core/src by `make schemas`. Do not edit.

export type AttachmentView = { kind: string, status: Badge,
/**
 * Null if it was altered.
 */
file: string | null, evidence: View | null, };

export type AttemptView = { node: number, number: number, worker: string, why: string, };

export type AuditView = { verdict: Badge, claims: Array<ClaimView>, trace: string | null, };

export type Badge = { tone: Tone,
/**
 * As the commands' JSON spells it.
 */
code: string, label: string, };

export type Body = { "type": "verification" } & VerificationView | { "type": "trace" } & TraceView | { "type": "ledger" } & LedgerView;

export type CallFilter = {
/**
 * The text to look for in the tool, the target and the output, in either case.
 */
text: string, kind: CallKind | null, onlyUnsuccessful: boolean, };

export type CallKind = "read" | "search" | "write" | "shell" | "other";

export type CallRow = { index: number, kind: CallKind, tool: string,
/**
 * The command, the paths or the skill.
 */
target: string, status: Badge, subagent: string | null,
/**
 * Where it stands in the trace.
 */
line: number, };

export type CheckView = { stage: string, command: string, status: Badge,
/**
 * The runner's own count of its tests.
 */
tests: string | null, log: string | null, };

export type ClaimView = {
/**
 * What it is about, since one sentence can make several claims. Null in a recorded audit.
 */
topic: string | null, text: string, verdict: Badge, detail: string, command: string | null,
/**
 * The calls that show it. The deciding one is last.
 */
calls: Array<number>, };

export type DiffLine = {
/**
 * `+`, `-` or a space.
 */
sign: string,
/**
 * Its number in the base for a `-`, and otherwise in the commit.
 */
number: number, text: string,
/**
 * Null if the reviewer did not have to read it.
 */
read: boolean | null, startsHunk: boolean, };

export type EdgeStyle = "dependency" | "barrier" | "retry";

export type EdgeView = { from: number, to: number, kind: EdgeStyle, };

export type Fact = { label: string, value: string,
/**
 * The first characters of an id, which stand for it.
 */
short: string | null, };

export type FileDiff = { path: string,
/**
 * How much of it reached the reviewer. Null without a reviewer's trace.
 */
reading: Badge | null, lines: Array<DiffLine>, };

export type FileView = { path: string,
/**
 * The ranges of lines that reached a model.
 */
read: Array<[number, number]>,
/**
 * Null if neither the trace nor the project tells it.
 */
length: number | null, summary: string, written: boolean,
/**
 * The first call that showed it, or else the one that wrote it.
 */
call: number | null, };

export type FindingView = { class: string, expected: string, actual: string, evidence: string, };

export type LedgerView = { nodes: Array<NodeView>, edges: Array<EdgeView>, tokensByRole: Array<[string, number]>, tables: Array<Table>, };

export type Mark = { call: number, kind: CallKind, succeeded: boolean, };

export type NodeView = { id: string, objective: string, role: string, state: Badge,
/**
 * What it passed on, or else its state.
 */
assurance: string,
/**
 * From 0, for no proof, to 3, for independent Evidence.
 */
strength: number, facts: Array<Fact>,
/**
 * Its own attempt and those of the nodes that it retries or is retried by, in order.
 */
attempts: Array<AttemptView>, attachments: Array<AttachmentView>, };

export type Note = { badge: Badge, text: string, path: string | null, line: number | null,
/**
 * The index of its file in the diff, if that has it.
 */
file: number | null,
/**
 * The index of its line in that file's diff, if that has it.
 */
row: number | null, };

export type RequirementView = { id: string,
/**
 * Null without the contract.
 */
text: string | null, status: Badge, findings: Array<FindingView>, };

export type StateView = {
/**
 * What it is about, such as `Tests`.
 */
topic: string, standing: Badge, detail: string,
/**
 * What failed, and what was edited since.
 */
remarks: Array<string>, command: string | null, call: number, };

export type Table = { title: string, columns: Array<string>, rows: Array<Array<string>>, notes: Array<string>, };

export type Tone = "good" | "plain" | "busy" | "doubt" | "bad";

export type TraceView = {
/**
 * The state of the work at the last answer.
 */
state: Array<StateView>, claims: Array<ClaimView>,
/**
 * What the agent said last.
 */
answer: string | null, files: Array<FileView>,
/**
 * How many calls there are of each kind.
 */
kinds: Array<[CallKind, number]>, overview: Array<Mark>, };

export type VerdictBasis = { topic: string, badge: Badge, detail: string, };

export type VerificationView = { requirements: Array<RequirementView>, checks: Array<CheckView>,
/**
 * What the reviewer says that it did.
 */
forensics: Array<string>,
/**
 * Why earlier reviews were rejected.
 */
rejections: Array<string>, notices: Array<Note>, citations: Array<Note>,
/**
 * Null if no diff was kept.
 */
change: Array<FileDiff> | null, reviewerTrace: string | null, audits: Array<AuditView>, };

export type View = {
/**
 * What it is, such as `Proof`.
 */
kind: string, verdict: Badge,
/**
 * What the work was for.
 */
subject: string,
/**
 * Why it cannot be relied on, such as what was altered.
 */
alarms: Array<string>, facts: Array<Fact>, grounds: Array<VerdictBasis>,
/**
 * Whether a signers file would have a say.
 */
takesSigners: boolean,
/**
 * Null if nothing in it can be believed.
 */
body: Body | null, };
