// A valid Task Contract to vary.
import { sealed } from './scratch.mjs';

export const draft = (changes) => ({
  schema_version: 1,
  contract_id: 'adder',
  objective: 'Add two numbers',
  scope: { include: ['sum.txt'], exclude: [] },
  acceptance: [
    { contract_item_id: 'adds', requirement: 'The sum is 4' },
    { contract_item_id: 'tidy', requirement: 'Nothing else changes' },
  ],
  permissions: { mode: 'read_only', writable_paths: [] },
  environment: { repository: 'none', isolation: 'caller_supplied' },
  skill_set: [],
  stop_conditions: [],
  extensions: {},
  ...changes,
});

export const contract = (changes) => sealed(draft(changes), 'contract_digest');
