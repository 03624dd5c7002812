// Writes src/toolkit/fields.tsv: which fields take a number, a boolean or text, in the types that hotswap updates.
// The source is @aws-cdk/aws-service-spec (Apache-2.0; its version is in package.json).
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { root } from './lib/run.mjs';

/** @import { SpecProperties, SpecType } from './lib/update-rules.mjs' */

/** The types whose values toolkit-lib 1.43.0 sends to an API, by service. */
const HOTSWAPPED = {
  ApiGateway: ['Deployment', 'Method', 'RestApi'],
  ApiGatewayV2: ['Api', 'Integration'],
  AppSync: ['ApiKey', 'FunctionConfiguration', 'GraphQLSchema', 'Resolver'],
  Bedrock: ['Agent'],
  BedrockAgentCore: ['Runtime'],
  CloudWatch: ['Alarm', 'CompositeAlarm', 'Dashboard'],
  CodeBuild: ['Project'],
  DynamoDB: ['GlobalTable', 'Table'],
  ECS: ['TaskDefinition'],
  Events: ['Rule'],
  Lambda: ['Function'],
  QuickSight: ['Analysis', 'Dashboard', 'DataSet', 'DataSource', 'Template'],
  SQS: ['Queue'],
  StepFunctions: ['StateMachine'],
};

/** @type {Record<string, string | undefined>} */
const SCALARS = { integer: 'number', number: 'number', boolean: 'boolean', string: 'text' };

const database = gunzipSync(readFileSync(join(root, 'node_modules/@aws-cdk/aws-service-spec/db.json.gz')));
const tables = JSON.parse(database.toString()).schema;

/** @typedef {{ $id: string, name: string, cloudFormationType?: string, properties: SpecProperties }} Entity */

/** @type {Entity[]} */
const resources = tables.resource.entities;
/** @type {Map<string, Entity>} */
const definitions = new Map(tables.typeDefinition.entities.map((/** @type {Entity} */ entity) => [entity.$id, entity]));

/** @type {Map<string, string>} The name of each nested shape, by its fields. Types that have the same shape share a row. */
const namesByFields = new Map();

/**
 * The name of the row that has these fields.
 * @param {string} name
 * @param {string} fields
 * @returns {string | undefined}
 */
function shape(name, fields) {
  if (!fields) return undefined;
  if (!namesByFields.has(fields)) {
    const taken = new Set(namesByFields.values());
    let unique = name;
    for (let count = 2; taken.has(unique); count++) unique = `${name}${count}`;
    namesByFields.set(fields, unique);
  }
  return namesByFields.get(fields);
}

/**
 * A scalar's kind, or the name of a shape. A list has the kind of its items. Free-form JSON has none, and neither has a
 * choice of types, nor a shape inside itself.
 * @param {SpecType} type
 * @param {string[]} enclosing The ids of the shapes on the way here.
 * @returns {string | undefined}
 */
function kindOf(type, enclosing) {
  if (type.element) {
    const kind = kindOf(type.element, enclosing);
    return kind && type.type === 'map' ? shape(`MapOf_${kind}`, `*=${kind}`) : kind;
  }
  if (type.type === 'tag') return shape('Tag', 'Key=text|Value=text');
  const definition = type.reference && definitions.get(type.reference.$ref);
  if (!definition) return SCALARS[type.type];
  if (enclosing.includes(definition.$id)) return undefined;
  return shape(definition.name, fieldsOf(definition.properties, [...enclosing, definition.$id]));
}

/**
 * @param {SpecProperties} properties
 * @param {string[]} enclosing
 * @returns {string}
 */
function fieldsOf(properties, enclosing) {
  const fields = Object.entries(properties).flatMap(([name, { type }]) => {
    const kind = kindOf(type, enclosing);
    return kind ? [`${name}=${kind}`] : [];
  });
  return fields.sort().join('|');
}

const types = Object.entries(HOTSWAPPED).flatMap(([service, names]) => names.map((name) => `AWS::${service}::${name}`));
const typeRows = types.map((type) => {
  const resource = resources.find(({ cloudFormationType }) => cloudFormationType === type);
  if (!resource) throw new Error(`The service spec has no ${type}`);
  return `${type}\t${fieldsOf(resource.properties, [])}\n`;
});
const shapeRows = [...namesByFields].map(([fields, name]) => `${name}\t${fields}\n`).sort();
writeFileSync(join(root, 'src/toolkit/fields.tsv'), [...typeRows, ...shapeRows].join(''));
console.log(`${typeRows.length} types that hotswap updates, with ${shapeRows.length} shapes`);
