// The library as another project has it: in its node_modules, under tsc, and bundled for a browser.
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as kit from 'agentkit';
import { build } from 'esbuild';
import { draft } from './support/contract.mjs';
import { ROOT, acrossHosts, assert } from './support/scratch.mjs';
import { ClaudeStream } from './support/traces.mjs';
import { launch } from './support/viewer.mjs';

function install(s) {
  const { files } = JSON.parse(readFileSync(join(ROOT, 'package.json')));
  for (const name of ['package.json', ...files]) cpSync(join(ROOT, name), s.path('node_modules/agentkit', name), { recursive: true });
}

const TYPED_USE = `
import { AgentkitError, auditTrace, evaluateReviewBudget, run, verifyProof, type budget, type trace } from 'agentkit';
import { ContractError, envelopeDigest, parseJsonStrict, projectContract, validateContract } from 'agentkit/contract';
import * as verify from 'agentkit/verify';

export async function use(text: string, history: budget.PastReview[]): Promise<trace.Verdict | string> {
  try {
    const contract = validateContract(parseJsonStrict(text));
    const { extensions, acceptance } = projectContract(contract, ['api']);
    const decision = extensions.review_policy && evaluateReviewBudget(extensions.review_policy, history, {
      schema_version: 1, artifact_digest: envelopeDigest(contract), lens: acceptance[0].requirement, decision_impact: 'ship',
      kind: 'primary', smoke_passed: true, estimated_input_tokens: 1,
    });
    // @ts-expect-error: there is no such ruling.
    if (decision?.code === 'ALLOWED') return 'never';
    // @ts-expect-error: only a contract's field has a default.
    verify.envelopeDigest(contract);
    // @ts-expect-error: a draft need have no digest.
    validateContract({}, { requireDigest: false }).contract_digest;
    // @ts-expect-error: a reader must answer at once.
    auditTrace(text, { readFile: async () => text });
    // @ts-expect-error: it must be told whom to trust.
    verifyProof(new Uint8Array(), {});
    if (verifyProof(new Uint8Array(), { signers: text }).problems.includes('unsigned')) return 'unsigned';
    const { stdout, exitCode } = await run(['--version'], { stdin: text });
    return auditTrace(stdout).commands[exitCode].tests?.failed ? 'contradicted' : auditTrace(text).verdict;
  } catch (error) {
    return error instanceof ContractError || error instanceof AgentkitError ? error.message : '';
  }
}`;

acrossHosts('the published types check a real use, and catch wrong ones', (s) => {
  install(s);
  const files = ['use.mts', 'use.cts'].map((name) => s.write(name, TYPED_USE));
  for (const modules of [{ module: 'nodenext' }, { module: 'preserve', moduleResolution: 'bundler' }]) {
    s.write('tsconfig.json', JSON.stringify({ files, compilerOptions: { ...modules, strict: true, noEmit: true, lib: ['es2022', 'dom'], types: [] } }));
    const { status, stdout } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), ['--project', s.dir], { encoding: 'utf8' });
    assert.deepEqual([stdout, status], ['', 0]);
  }
});

acrossHosts('a bundle works in a browser, with no setting and no request', async (s) => {
  install(s);
  const entry = s.write('page.mjs', "import * as kit from 'agentkit'; import * as loop from 'agentkit/loop'; Object.assign(window, { kit, loop });");
  const { outputFiles: [bundle] } = await build({ entryPoints: [entry], bundle: true, write: false });
  const trace = s.read(new ClaudeStream(s).shell('npm test', 'Tests: 1 failed, 1 total\n', 1).answer('Tests pass.').save());

  const browser = await launch();
  try {
    const page = await browser.newPage({ offline: true });
    await page.addScriptTag({ content: bundle.text });
    const use = ([unsealed, events], { kit: { auditTrace, normalizeContract, projectContract, sha256 } } = globalThis) =>
      [sha256('é'), projectContract(normalizeContract(unsealed), ['adds'], { contractId: 'part' }), auditTrace(events)];
    assert.deepEqual(await page.evaluate(use, [draft(), trace]), use([draft(), trace], { kit }));
    await assert.rejects(page.evaluate('loop.canonicalJson(NaN)'), /LoopValidationError: value is NaN/);
    await assert.rejects(page.evaluate('kit.run([])'), /only under Node/);
  } finally {
    await browser.close();
  }
});
