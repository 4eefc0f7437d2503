// A reviewer for `--reviewer-command`: it reads the diff and finds no defect, or the class of defect that it is given.
import { appendFileSync, readFileSync } from 'node:fs';

const [log, defect] = process.argv.slice(2);
appendFileSync(log, 'started\n');
const { diff_path, review_input: input } = JSON.parse(readFileSync(0, 'utf8'));
const { contract_digest, verification_profile_digest, artifact_ref, challenge_nonce } = input;
const findings = defect ? [{ contract_item_id: 'adds', class: defect, evidence: 'sum.txt', expected: '4', actual: '5' }] : [];
const review = {
  schema_version: 1,
  review_result_id: 'review',
  contract_digest,
  verification_profile_digest,
  artifact_ref,
  challenge_nonce,
  verdict: defect ? 'fail' : 'no_defect_found',
  findings,
  forensics: ['Read the diff'],
};
const answer = JSON.stringify({ review, citations: [] });
const message = (role, id, block) => ({ type: role, message: { id, role, content: [block] }, session_id: 'reviewer' });
const events = [
  { type: 'system', subtype: 'init', cwd: process.cwd(), session_id: 'reviewer' },
  message('assistant', 'm1', { type: 'tool_use', id: 'read', name: 'Bash', input: { command: `cat '${diff_path}'` } }),
  message('user', undefined, { type: 'tool_result', tool_use_id: 'read', content: readFileSync(diff_path, 'utf8'), is_error: false }),
  message('assistant', 'm2', { type: 'text', text: answer }),
  { type: 'result', subtype: 'success', is_error: false, result: answer, session_id: 'reviewer' },
];
console.log(events.map((event) => JSON.stringify(event)).join('\n'));
