// The shell steps of examples/github-actions, with a scratch repository in place of GitHub.
import { pathToFileURL } from 'node:url';
import { Reader, total } from './support/reader.mjs';
import { assert, onEachHost, ROOT, sha256 } from './support/scratch.mjs';

const EXAMPLE = 'examples/github-actions';

class Actions extends Reader {
  constructor(s) {
    super(s);
    this.workflows = ['verify', 'gate'].map((name) => s.read(ROOT, EXAMPLE, `.github/workflows/${name}.yml`)).join('');
    this.type(`git switch -q main; cp -R "$ROOT/${EXAMPLE}/.github" "$ROOT/${EXAMPLE}/agentkit.toml" .`, { ROOT });
    this.follow(`${EXAMPLE}/README.md`);
    s.commit('project');
    this.type('git update-ref refs/remotes/origin/main main; git rebase -q main coupons; mkdir -p ../runner/received');
    this.program('gh', 'echo "$@" >> "$RUNNER_TEMP/gh.log"');
    Object.assign(this.env, { RUNNER_TEMP: s.path('runner'), BASE: 'origin/main', TITLE: 'Coupons $(touch "$HOME/run") `id`' });
  }

  /** Runs the step of that name, in a shell of its own. */
  step(name, env) {
    const [, script] = new RegExp(`- name: ${name}\\n[^]*?run: \\|\\n((?: {10}.*\\n)+)`).exec(this.workflows);
    this.s.write('shell-state', '');
    return this.attempt(script, { COMMIT: this.s.git('project', 'rev-parse', 'coupons'), ...env });
  }

  passes(name, env) {
    const { status, said } = this.step(name, env);
    assert.equal(status, 0, said);
  }

  refuses(name, pattern) {
    const { status, said } = this.step(name);
    assert.notEqual(status, 0, said);
    assert.match(said.split('\n\n').slice(1).join('\n'), pattern);
  }

  /** Pushes `files` to the pull request, has `verify` make a proof, and hands that to the other jobs. */
  receive(files, verify = () => this.step('Verify the commit')) {
    this.s.git('project', 'switch', '-q', 'coupons');
    if (files) this.s.commit('project', files);
    verify();
    this.type('cp ../runner/proof.zip ../runner/received/; git switch -q main');
  }
}

onEachHost('an honest pull request is verified, signed, let through and reported', (s) => {
  const actions = new Actions(s);
  actions.receive(null, () => actions.passes('Verify the commit'));
  assert.ok(!s.exists('home/run'));
  actions.passes('Doubt the proof');
  actions.refuses('Gate the merge', /unsigned/);
  actions.passes('Sign it', { SIGNING_KEY: s.read('signing-key').trim() });
  assert.ok(!s.exists('runner/key'));
  actions.passes('Gate the merge');
  actions.passes('Report', { STATE: 'success', PULL_REQUEST: '7', GITHUB_REPOSITORY: 'shop/shop' });
  assert.match(s.read('runner/gh.log'), /statuses\/[0-9a-f]{40} .*state=success[^]*pr comment 7/);
  assert.match(s.read('runner/comment.md'), /Merge gate: success[^]*npm test/);
});

onEachHost('the signer refuses what the first job could have got wrong', (s) => {
  const actions = new Actions(s);
  actions.receive();
  actions.receive({ 'src/later.js': '' }, () => {});
  actions.refuses('Doubt the proof', /no_proof/);

  actions.receive({ 'src/total.js': total('price') });
  actions.refuses('Doubt the proof', /not_passed/);

  // Its base is the commit before it, so the reviewer saw only a part.
  actions.receive({ 'src/total.js': total('-coupon + price') }, () => actions.passes('Verify the commit', { BASE: 'HEAD^' }));
  actions.refuses('Doubt the proof', /wrong_base/);

  actions.receive({ '.github/workflows/verify.yml': '' }, () => {});
  actions.refuses('Doubt the proof', /workflows\/verify\.yml/);
});

onEachHost('only the recorded program is installed', (s) => {
  const actions = new Actions(s);
  const env = { AGENTKIT_URL: pathToFileURL(s.path('bin/agentkit')).href, GITHUB_PATH: s.path('runner/path') };
  const install = (bytes) => actions.attempt(`AGENTKIT_SHA256=${sha256(bytes).slice('sha256:'.length)} sh .github/install-agentkit.sh`, env).status;
  assert.equal(install('another program'), 1);
  assert.ok(!s.exists('runner/path'));
  assert.equal(install(s.read('bin/agentkit')), 0);
  assert.match(actions.type('"$(cat ../runner/path)/agentkit" --version'), /^\d/);
});
