// A scripted reviewer for `--reviewer-command`: `node reviewer.mjs traces.mjs STEPS [FORMAT]`.
// STEPS is the source of a function of `{ run, bundle, diff, answer }`. It reads the real files, and prints a trace.
import fs from 'node:fs';
import { relative, resolve } from 'node:path';
import { runInThisContext } from 'node:vm';
import * as recordings from './traces.mjs';

const [, steps, format = 'ClaudeStream'] = process.argv.slice(2);
const bundle = JSON.parse(fs.readFileSync(0, 'utf8'));
const checkout = { path: () => bundle.workdir, read: (_, path) => fs.readFileSync(resolve(bundle.workdir, path), 'utf8') };
const run = new recordings[format](checkout);

function answer(fields = {}, citations = []) {
  const { contract_digest, verification_profile_digest, artifact_ref, challenge_nonce } = bundle.review_input;
  const bindings = { contract_digest, verification_profile_digest, artifact_ref, challenge_nonce };
  const review = { schema_version: 1, review_result_id: 'scripted', ...bindings, verdict: 'no_defect_found', findings: [], forensics: ['A script'], ...fields };
  run.answer(`Done.\n\`\`\`json\n${JSON.stringify({ review, citations })}\n\`\`\``);
}

runInThisContext(`(${steps})`)({ run, bundle, diff: relative(bundle.workdir, bundle.diff_path), answer, fs, process });
process.stdout.write(run.text());
