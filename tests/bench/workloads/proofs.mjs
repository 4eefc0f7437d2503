// From a change to its proof, and what is done with proofs.
import { newKey, NO_REVIEWER, Shop } from '../../support/proving.mjs';
import { times } from '../../support/scratch.mjs';
import { files } from '../inputs.mjs';

export const diff = {
  size: 500,
  unit: 'changed files',
  job(s, size) {
    const [shop, { key, signers }] = [new Shop(s, files(size), files(size)), newKey(s, 'key')];
    const { run_dir: run } = s.timing(() => shop.run('pass'));
    s.written = ['proof.zip'];
    s.time(['proof', 'export', '--run', run, '--out', 'proof.zip']);
    s.time(['proof', 'sign', 'proof.zip', '--key', key]);
    s.time(['proof', 'verify', 'proof.zip', '--signers', signers]);
    s.time(['proof', 'show', 'proof.zip']);
    s.time(['proof', 'attach', 'proof.zip', '--workdir', shop.dir]);
    s.time(['proof', 'gate', '--signers', signers, '--workdir', shop.dir]);
    s.time(['view', 'proof.zip', '--out', 'page.html']);

    shop.run('awaiting_review', NO_REVIEWER);
    s.time(['verify', 'checkouts']);
    s.written = ['state'];
    s.time(['verify', 'clean', '--all']);
  },
};

export const repetitive = {
  size: 100_000,
  unit: 'lines of a regenerated data file',
  job(s, size) {
    let state = 1;
    const data = () => ({ 'data.txt': times(size, () => `${(state = (state * 48271) % 2147483647) % 256}\n`).join('') });
    const shop = new Shop(s, data(), data());
    s.timing(() => shop.run('awaiting_review', NO_REVIEWER));
  },
};

export const proofs = {
  size: 100,
  unit: 'proofs',
  job(s, size) {
    const { key, signers } = newKey(s, 'key');
    new Shop(s).run('pass', { key, out: 'proof.zip' });
    s.time(['proof', 'verify', ...times(size, () => 'proof.zip'), '--signers', signers]);
  },
};
