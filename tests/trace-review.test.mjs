import { assert, onEachHost } from './support/scratch.mjs';
import { ClaudeSession, ClaudeStream, PROVING } from './support/traces.mjs';

const FILES = { 'brief.md': 'Parcels over 2 kg cost extra.\nLetters are free.\n', 'plan.md': '# Plan\nCharge above 5 kg.\n' };
const SCOPE = { requiredReads: ['plan.md'], sourceRoles: { brief: 'brief.md', plan: './plan.md' }, requiredSourceRoles: ['brief'] };
const TARGET = { path: 'plan.md', startLine: 2, quote: '5 kg' };
const SOURCE = { path: 'brief.md', startLine: 1, endLine: 2, quote: 'extra.\nLetters', role: 'brief' };

const report = (references = {}, more = {}) =>
  ({ verdict: 'revise', findings: [], checkedFacts: [{ id: 'F1', target: TARGET, source: SOURCE, conclusion: 'They differ.', ...references }], unread: [], ...more });
const fenced = (value) => `\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;
const reviewer = (scratch, Format = ClaudeStream) => new Format(scratch, FILES).read('plan.md').read('brief.md');
const words = (command, run, scope) => ['trace', command, '--project-root', run.root, '--scope', scope, '--trace', run.save()];

function check(run, codes, scope = SCOPE) {
  const evidence = run.scratch.json([...words('check-reads', run, scope), '--review-quotes'], { status: Math.sign(codes.length) });
  assert.deepEqual([evidence.failures, evidence.reviewQuoteCheck.errorCodes], [codes, codes]);
  return evidence.reviewQuoteCheck;
}

onEachHost('a true report passes in each format', (scratch) => {
  for (const Format of PROVING) {
    const { verdict, sourceRoleEvidence, quotes } = check(reviewer(scratch, Format).answer(`Here it is.\n${fenced(report())}`), []);
    assert.deepEqual([verdict, sourceRoleEvidence, quotes.map((quote) => quote.role)], ['revise', ['brief'], ['target', 'source']]);
  }
});

onEachHost('a reference must quote its lines, in its role', (scratch) => {
  for (const [references, codes] of [
    [{ target: { ...TARGET, startLine: 1 } }, ['review_quote_mismatch']],
    [{ target: { ...TARGET, endLine: 1 } }, ['review_reference_not_read', 'review_reference_range_invalid']],
    [{ target: { ...TARGET, endLine: 1e20 } }, ['review_quote_mismatch', 'review_reference_not_read']],
    [{ target: { ...TARGET, role: 'brief' } }, ['review_source_role_mismatch']],
    [{ source: { ...SOURCE, role: 'memo' } }, ['review_source_role_missing', 'review_source_role_unbound']],
  ]) check(reviewer(scratch).answer(JSON.stringify(report(references))), codes);
});

onEachHost('a true quote from lines that were not read proves nothing', (scratch) => {
  const run = new ClaudeStream(scratch, FILES).read('plan.md').read('brief.md', 1, 1).answer(fenced(report()));
  assert.equal(check(run, ['review_reference_not_read', 'review_source_role_missing']).quotes[1].quoteMatches, true);
});

onEachHost('a report is one block of strict JSON that fits the contract', (scratch) => {
  const of = (answer, code) => check(reviewer(scratch).answer(answer), [code]);
  of(' ', 'review_output_missing');
  of(`${fenced(report())}\n${fenced(report())}`, 'review_json_ambiguous');
  of('{"verdict": "a", "verdict": "b"}', 'review_json_invalid');
  const { line, column, position } = of('{\n"é": x}', 'review_json_invalid').parseError;
  assert.deepEqual([line, column, position], [2, 6, 7]);
  assert.deepEqual(of(JSON.stringify(report({}, { verdict: ' ', unread: undefined, score: 1 })).replace(':2,', ':2.0,'), 'review_schema_invalid').errors, [
    'report.verdict must be a string that is not blank',
    'report.checkedFacts[0].target.startLine must be an integer from 1',
    'report lacks the key `unread`',
    'report has the unknown key `score`',
  ]);
});

onEachHost('structured output must be what the agent handed in', (scratch) => {
  const scope = { ...SCOPE, reviewCarrier: 'structured_output' };
  const handingIn = (Format) => reviewer(scratch, Format).tool('StructuredOutput', report(), 'Taken.');
  assert.equal(check(handingIn(ClaudeStream).answer('', { structured_output: report() }), [], scope).nativeCarrierProven, true);
  check(handingIn(ClaudeSession), [], scope);
  check(handingIn(ClaudeStream).answer('', { structured_output: report({}, { verdict: 'accept' }) }), ['review_structured_output_unproven'], scope);
  check(reviewer(scratch).answer(fenced(report())), ['review_output_missing'], scope);
});

onEachHost('check-report holds a corrected report to the same reads', (scratch) => {
  const run = reviewer(scratch).answer('No report.');
  assert.equal(scratch.json([...words('check-report', run, SCOPE), '--report', report()]).carrier, 'report-object');
  const unread = report({ target: { path: 'late.md', startLine: 1, quote: 'Late' } });
  const { errorCodes } = scratch.json([...words('check-report', run.put('late.md', 'Late.\n'), SCOPE), '--report', unread], { status: 1 });
  assert.deepEqual(errorCodes, ['review_reference_not_read']);
});

onEachHost("review-schema offers only the scope's roles", (scratch) => {
  const role = (scope) => scratch.json(['trace', 'review-schema', '--scope', scope]).properties.findings.items.properties.source.properties.role;
  assert.deepEqual([role(SCOPE).enum, role({})], [['brief', 'plan'], undefined]);
  assert.deepEqual(scratch.json(['trace', 'review-schema', '--scope', { requiredSourceRoles: ['brief'] }], { status: 1 }).failures, ['review_role_scope_invalid']);
});
