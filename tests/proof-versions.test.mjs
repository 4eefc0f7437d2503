// A proof outlives the rules that judged it, and one from a newer agentkit is not called altered.
import { forged, judged, Shop, statementOf, unzip, zip } from './support/proving.mjs';
import { assert, onEachHost } from './support/scratch.mjs';
import { assertFits } from './support/schemas.mjs';

function observing(members, edit) {
  return forged(members, 'observations.json', (text) => {
    const observations = JSON.parse(text);
    edit(observations);
    return JSON.stringify(observations);
  });
}

onEachHost('a review that other rules accepted leaves the proof valid, but is no longer called checked', (s) => {
  const members = unzip(new Shop(s).run('pass').proof);
  const trace = Object.keys(members).find((name) => name.startsWith('traces/'));
  const misread = forged(members, trace, (text) => text.replaceAll('-= coupon', '-= 1'));
  const verify = (altered, problems) => judged(s, ['verify', zip(s.path('p.zip'), altered), '--allow-unsigned'], problems);
  verify(misread, ['inconsistent']);

  for (const [version, reason] of [[undefined, /older agentkit.*never reached it/], [99, /newer agentkit.*upgrade/]]) {
    const relabel = (observations) => { observations.rules_version = version; };
    const agreeing = verify(observing(members, relabel), []);
    assert.deepEqual([agreeing.review_checked, agreeing.caveats], [true, []]);

    const differing = verify(observing(misread, relabel), []);
    assertFits('proof-verdict', differing);
    assert.deepEqual([differing.outcome, differing.review_checked, differing.caveats[0].code], ['pass', false, 'review_judged_otherwise']);
    assert.match(s.output(['proof', 'verify', 'p.zip', '--allow-unsigned']), reason);
    const shown = s.output(['proof', 'show', 'p.zip']);
    assert.match(shown, reason);
    assert.doesNotMatch(shown, /shows that it read/);
  }
});

onEachHost('an unknown notice or a newer format asks for an upgrade', (s) => {
  const members = unzip(new Shop(s).run('pass').proof);
  const payload = Buffer.from(JSON.stringify({ ...statementOf(members), predicateType: 'urn:agentkit:proof:v2' })).toString('base64');
  for (const newer of [
    observing(members, (it) => it.notices.push({ code: 'test_cursed', path: null, line: null })),
    observing(members, (it) => it.reviews[0].judgement.exempt.push({ path: 'a', reason: 'vendored' })),
    observing(members, (it) => { it.schema_version = 2; }),
    observing(members, (it) => Object.assign(it, { rules_version: 99, setup: 'another shape' })),
    forged(members, 'evidence.json', (text) => JSON.stringify({ ...JSON.parse(text), schema_version: 2 })),
    { ...members, 'attestation.json': JSON.stringify({ ...JSON.parse(members['attestation.json']), payload }) },
  ]) {
    const proof = zip(s.path('newer.zip'), newer);
    assert.match(judged(s, ['verify', proof, '--allow-unsigned'], ['needs_upgrade']).details[0].reason, /upgrade agentkit/);
    s.complains(['proof', 'show', proof], 2, /newer.zip: (it has|a newer).*upgrade agentkit/);
  }
  judged(s, ['verify', zip(s.path('bad.zip'), observing(members, (it) => { it.setup = 'another shape'; })), '--allow-unsigned'], ['inconsistent']);
});
