import { contract, draft } from './support/contract.mjs';
import { assert, onEachHost } from './support/scratch.mjs';

const on = (command, input, ...more) => ['contract', command, '--input', input, ...more];

onEachHost('normalize seals a draft and keeps its unknown keys', (s) => {
  const changes = { owner: { name: 'Zoë ✓', ratio: 1e-7 } };
  assert.deepEqual(s.json(on('normalize', draft({ ...changes, contract_digest: 'stale' }))), contract(changes));
});

onEachHost('a contract is the same however an editor saved it, and on stdin', (s) => {
  const saved = `\ufeff${JSON.stringify(contract(), null, '\t').replaceAll('\n', '\r\n')}\r\n\r\n`;
  const valid = { valid: true, contract_id: 'adder', contract_digest: contract().contract_digest };
  assert.deepEqual(s.json(on('validate', s.write('my contract.json', saved))), valid);
  assert.deepEqual(s.json(on('validate', '-'), { stdin: saved }), valid);
});

onEachHost('validate names every field at fault', (s) => {
  const refused = (input, pattern) => s.refused(on('validate', input), 'invalid_contract', pattern);
  refused({ ...contract(), objective: 'Other' }, /contract_digest does not match/);
  refused(contract({ objective: undefined, scope: { include: [''] } }), /scope\.include\[0\] must not be empty.*scope\.exclude is missing.*objective is missing/);
  refused(contract({ acceptance: [draft().acceptance[0], draft().acceptance[0]] }), /two items with the id `adds`/);
  refused(contract({ permissions: { mode: 'read_only', writable_paths: ['src'] } }), /writable_paths must be empty/);
  refused(contract({ extensions: { objective: 1 } }), /extensions\.objective/);
  refused(contract({ extensions: { verification: null } }), /extensions\.verification must be given a value/);
});

onEachHost('unusable files are named, with the cause', (s) => {
  const refused = (name, pattern) => s.refused(on('digest', name), 'invalid_contract', pattern);
  refused('absent.json', /absent\.json: it does not exist/);
  refused('home', /home: it is a folder/);
  refused(s.write('list.json', '[]'), /list\.json: it must hold a JSON object/);
  refused(s.write('twice.json', '{"a":1,\n"a":2}'), /`a` occurs twice at line 2/);
  refused(s.write('deep.json', '['.repeat(100_000)), /limit of 120 levels/);
  refused(s.write('huge.json', ' '.repeat(17 << 20)), /larger than the limit/);
});

onEachHost('diff lists the changed keys, one-sided ones too', (s) => {
  const diff = (left, right) => s.json(['contract', 'diff', '--left', left, '--right', right]);
  assert.deepEqual(diff(draft(), contract()), {
    changed_fields: ['contract_digest'], requires_resign: false, old_digest: null, new_digest: contract().contract_digest,
  });
  const { changed_fields: changed, requires_resign: resign } = diff(draft({ owner: null }), draft({ objective: 'Other' }));
  assert.deepEqual([changed, resign], [['objective', 'owner'], true]);
});

onEachHost('a projection holds the chosen items and names its parent', (s) => {
  const projection = { parent_contract_digest: contract().contract_digest, projected_item_ids: ['tidy'] };
  assert.deepEqual(
    s.json(on('project', contract(), '--items', ' tidy,', '--contract-id', 'part')),
    contract({ contract_id: 'part', acceptance: [draft().acceptance[1]], extensions: { projection } }),
  );
  assert.match(s.json(on('project', contract(), '--items', 'adds')).contract_id, /^adder--proj-[0-9a-f]{8}$/);
  s.refused(on('project', contract(), '--items', 'adds,nope'), 'invalid_contract', /no item `nope`; it has adds, tidy/);
  s.refused(on('project', contract(), '--items', 'adds,adds'), 'invalid_contract', /named twice/);
});

onEachHost('a reviewer gets read-only rights and no extensions', (s) => {
  const view = s.json(on('review-view', contract({ permissions: { mode: 'write', writable_paths: ['src'] }, extensions: { note: 1 } })));
  assert.deepEqual([view.contract_permissions.mode, view.reviewer_permissions.mode, view.extensions], ['write', 'read_only', undefined]);
});
