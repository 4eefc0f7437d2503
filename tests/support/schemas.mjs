// The published schemas, applied by an independent validator.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { assert, ROOT } from './scratch.mjs';

const ajv = new Ajv({ validateFormats: false, allowUnionTypes: true });

export function assertFits(name, document) {
  const schema = JSON.parse(readFileSync(join(ROOT, `schemas/${name}-v1.schema.json`), 'utf8'));
  assert.ok(ajv.validate(schema, document), `${name}: ${ajv.errorsText()}`);
}
