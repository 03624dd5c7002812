// Writes src/resource_types/registry.tsv from two pinned packages: @aws-cdk/aws-service-spec (Apache-2.0; its
// version is in package.json) and cfn-lint (MIT-0), which holds the us-east-1 registry schemas. An older
// cfn-lint holds AWS's resource specification, which alone tells how the types that have no handlers are updated.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { pythonWith } from './lib/python.mjs';
import { complaintsAboutReviews, mentionsOfReplacement } from './lib/replacement-prose.mjs';
import { root, run } from './lib/run.mjs';
import { dotted, updateRules } from './lib/update-rules.mjs';

const CFN_LINT_VERSION = '1.64.0';
const CFN_LINT_VERSION_WITH_SPECIFICATION = '0.87.11';
const PROSE_REVIEWS = 'tests/resource_types/replacement_prose.txt';
const SCALAR_TYPES = ['string', 'integer', 'number', 'boolean'];

/** @import { Marks, Schema, Spec, SpecDefinition, SpecDefinitions, UpdateRules } from './lib/update-rules.mjs' */

/**
 * @param {string} version
 * @returns {string} The folder of the cfn-lint package, which is installed if need be.
 */
function installCfnLint(version) {
  const python = pythonWith('cfn-lint', version, ['--no-deps']);
  const sitePackages = run(python, ['-c', 'import sysconfig; print(sysconfig.get_path("purelib"))'], { stdio: 'pipe' });
  return join(sitePackages.trim(), 'cfnlint');
}

/**
 * @param {string} cfnLint
 * @returns {[type: string, schema: Schema][]}
 */
function readSchemas(cfnLint) {
  /** @param {string} file */
  const read = (file) => JSON.parse(readFileSync(join(cfnLint, 'data/schemas', file), 'utf8'));
  return Object.entries(read('providers/us-east-1.json')).map(([type, hash]) => [type, read(`resources/${hash}.json`)]);
}

/**
 * For some older types, `Fn::GetAtt` gives any property. No schema says so, but cfn-lint keeps a list in its source.
 * @param {string} cfnLint
 * @returns {Set<string>}
 */
function readTypesThatGiveAnyProperty(cfnLint) {
  const source = readFileSync(join(cfnLint, 'schema/_getatts.py'), 'utf8');
  const list = /^_all_property_types = \[([^\]]+)\]/m.exec(source)?.[1];
  if (!list) throw new Error('cfn-lint no longer has _all_property_types in schema/_getatts.py');
  return new Set(list.match(/AWS::\w+::\w+/g));
}

/** @returns {Record<string, { Properties?: Marks }>} Each type of AWS's resource specification. */
function readSpecification() {
  const file = join(installCfnLint(CFN_LINT_VERSION_WITH_SPECIFICATION), 'data/CloudSpecs/us-east-1.json');
  return JSON.parse(readFileSync(file, 'utf8')).ResourceTypes;
}

/** @returns {{ specs: Map<string, Spec>, definitions: SpecDefinitions }} */
function readServiceSpec() {
  const database = gunzipSync(readFileSync(join(root, 'node_modules/@aws-cdk/aws-service-spec/db.json.gz')));
  const tables = JSON.parse(database.toString()).schema;
  /** @type {Spec[]} */
  const specs = tables.resource.entities;
  /** @type {SpecDefinition[]} */
  const definitions = tables.typeDefinition.entities;
  return {
    specs: new Map(specs.map((spec) => [spec.cloudFormationType, spec])),
    definitions: new Map(definitions.map((definition) => [definition.$id, definition])),
  };
}

/**
 * The properties that make up the physical id, or none if that is not known.
 * @param {Schema} schema
 * @param {Spec | undefined} spec
 * @returns {string[]}
 */
function refIdentifier(schema, spec) {
  if (spec?.cfnRefIdentifier) return spec.cfnRefIdentifier;
  const primaryIdentifier = dotted(schema.primaryIdentifier);
  const packagesAgree = String(dotted(spec?.primaryIdentifier)) === String(primaryIdentifier);
  return schema.handlers?.read && packagesAgree ? primaryIdentifier : [];
}

/**
 * The top-level scalar properties that a read returns. What `Fn::GetAtt` gives for any other is not on record.
 * @param {Schema} schema
 * @returns {string[]}
 */
function readableScalars(schema) {
  if (!schema.handlers?.read) return [];
  const writeOnly = dotted(schema.writeOnlyProperties);
  return Object.entries(schema.properties)
    .filter(([name, property]) => {
      const definition = property.$ref ? schema.definitions?.[property.$ref.replace('#/definitions/', '')] : property;
      return SCALAR_TYPES.includes(String(definition?.type)) && !writeOnly.includes(name);
    })
    .map(([name]) => name);
}

/**
 * One line of the table. Its columns are the fields of `Row` in src/resource_types/table.rs, in their order.
 * @param {string} type
 * @param {Schema} schema
 * @param {Spec | undefined} spec
 * @param {UpdateRules} rules
 * @param {boolean} givesAnyProperty
 * @returns {string}
 */
function line(type, schema, spec, { always, maybe, inPlace }, givesAnyProperty) {
  const primaryIdentifier = dotted(schema.primaryIdentifier);
  // `Fn::GetAtt` cannot reach into the items of a list.
  const readOnly = dotted(schema.readOnlyProperties).filter((name) => !name.includes('*'));
  const readOnlyParts = primaryIdentifier.filter((name) => readOnly.includes(name));
  const attributes = [...new Set([...Object.keys(spec?.attributes ?? {}), ...readOnly])].sort();
  const properties = givesAnyProperty ? readableScalars(schema) : [];
  const propertyAttributes = properties.filter((name) => !attributes.includes(name)).sort();

  const flags = [];
  if (schema.handlers?.read) flags.push('readable');
  if (spec?.isStateful) flags.push('stateful');
  if (schema.replacementStrategy === 'delete_then_create') flags.push('deletes_first');

  const identifiers = [primaryIdentifier, refIdentifier(schema, spec), readOnlyParts];
  const lists = [flags, ...identifiers, attributes, propertyAttributes, always, maybe, inPlace];
  const cells = [type, ...lists.map((names) => names.join('|'))];
  return `${cells.join('\t')}\n`;
}

const cfnLint = installCfnLint(CFN_LINT_VERSION);
const { specs, definitions } = readServiceSpec();
const typesThatGiveAnyProperty = readTypesThatGiveAnyProperty(cfnLint);
const schemas = readSchemas(cfnLint).filter(([type]) => type !== 'AWS::CloudFormation::CustomResource');

const specification = readSpecification();

/**
 * @param {string} type
 * @param {Schema} schema
 */
const rulesOf = (type, schema) =>
  updateRules(schema, specs.get(type), definitions, specification[type]?.Properties ?? {});

const mentions = schemas.flatMap(([type, schema]) => {
  const spec = specs.get(type);
  return spec ? mentionsOfReplacement(spec, definitions, rulesOf(type, schema)) : [];
});
const complaints = complaintsAboutReviews(mentions, readFileSync(join(root, PROSE_REVIEWS), 'utf8'));
if (complaints.length > 0) {
  console.error(`${PROSE_REVIEWS} does not fit the reference's prose on replacements.\n\n${complaints.join('\n')}`);
  process.exit(1);
}

const lines = schemas.map(([type, schema]) =>
  line(type, schema, specs.get(type), rulesOf(type, schema), typesThatGiveAnyProperty.has(type)),
);
writeFileSync(join(root, 'src/resource_types/registry.tsv'), lines.sort().join(''));
console.log(`${lines.length} resource types`);
