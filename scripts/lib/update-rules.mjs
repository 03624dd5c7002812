// Works out, from a type's registry schema and the CDK's service spec, which changes replace a resource.
// The schema decides. Where the spec says more than the schema, or all are silent, the answer is "maybe".

/**
 * @typedef {{ type?: string | string[], $ref?: string }} PropertySchema
 *
 * @typedef {object} Schema A type as CloudFormation's registry describes it.
 * @property {Record<string, PropertySchema>} properties
 * @property {Record<string, PropertySchema>} [definitions]
 * @property {string[]} [primaryIdentifier]
 * @property {string[]} [readOnlyProperties]
 * @property {string[]} [writeOnlyProperties]
 * @property {string[]} [createOnlyProperties]
 * @property {string[]} [conditionalCreateOnlyProperties]
 * @property {string} [replacementStrategy]
 * @property {{ read?: object, update?: object }} [handlers]
 *
 * @typedef {{ type: string, reference?: { $ref: string }, element?: SpecType, types?: SpecType[] }} SpecType
 * @typedef {Record<string, { type: SpecType, causesReplacement?: string, documentation?: string }>} SpecProperties
 * @typedef {{ $id: string, properties: SpecProperties, documentation?: string }} SpecDefinition A nested type.
 * @typedef {Map<string, SpecDefinition>} SpecDefinitions Each nested type, by its id.
 *
 * @typedef {object} Spec A type as the CDK's service spec describes it.
 * @property {string} cloudFormationType
 * @property {object} attributes
 * @property {SpecProperties} properties
 * @property {string[]} [primaryIdentifier]
 * @property {string[]} [cfnRefIdentifier]
 * @property {boolean} [isStateful]
 *
 * @typedef {Record<string, { UpdateType?: string }>} Marks How AWS's resource specification marks each property.
 *
 * @typedef {{ always: string[], maybe: string[], inPlace: string[] }} UpdateRules
 */

/**
 * Turns each pointer such as `/properties/Endpoint/Port` into `Endpoint.Port`.
 * @param {string[]} [pointers]
 * @returns {string[]}
 */
export function dotted(pointers = []) {
  return pointers.map((pointer) => pointer.replace('/properties/', '').replaceAll('/', '.'));
}

/**
 * The outermost paths at which the spec says that a change replaces, always or sometimes.
 * @param {SpecProperties} properties
 * @param {SpecDefinitions} definitions
 * @param {string[]} enclosing The ids of the nested types on the way here. Some types contain themselves.
 * @returns {string[]}
 */
function pathsInSpec(properties, definitions, enclosing) {
  /**
   * @param {string} path
   * @param {SpecType} type
   * @returns {string[]}
   */
  const pathsBelow = (path, type) => {
    if (type.element) return pathsBelow(`${path}.*`, type.element);
    if (type.types) return type.types.flatMap((alternative) => pathsBelow(path, alternative));
    const id = type.reference?.$ref;
    if (id === undefined || enclosing.includes(id)) return [];
    const members = definitions.get(id)?.properties ?? {};
    return pathsInSpec(members, definitions, [...enclosing, id]).map((rest) => `${path}.${rest}`);
  };
  return Object.entries(properties).flatMap(([name, { type, causesReplacement }]) =>
    causesReplacement === 'yes' || causesReplacement === 'maybe' ? [name] : pathsBelow(name, type),
  );
}

/**
 * @param {string} path
 * @param {string[]} others
 * @returns {boolean}
 */
function isInsideAny(path, others) {
  return others.some((other) => path.startsWith(`${other}.`));
}

/**
 * @param {string[]} paths
 * @returns {string[]} Sorted, each once, and without those that lie inside another.
 */
function outermost(paths) {
  return [...new Set(paths)].filter((path) => !isInsideAny(path, paths)).sort();
}

/**
 * Whether a property that is not create-only is updated in place. A type with no handlers predates the registry, and
 * its mark `Mutable` is the reference's "No interruption". A type with other handlers only cannot be updated at all.
 * @param {Schema} schema
 * @param {string | undefined} mark
 * @returns {boolean}
 */
function isUpdatable(schema, mark) {
  return schema.handlers ? schema.handlers.update !== undefined : mark === 'Mutable';
}

/**
 * The paths at which a change always replaces, those at which it may, and the top-level properties in which any other
 * change is made in place.
 * @param {Schema} schema
 * @param {Spec | undefined} spec
 * @param {SpecDefinitions} definitions
 * @param {Marks} marks
 * @returns {UpdateRules}
 */
export function updateRules(schema, spec, definitions, marks) {
  const readOnly = dotted(schema.readOnlyProperties);
  const always = outermost(dotted(schema.createOnlyProperties));

  const conditional = dotted(schema.conditionalCreateOnlyProperties);
  const inSpec = pathsInSpec(spec?.properties ?? {}, definitions, []);
  // A resource cannot keep its identity through a change of its identifier, even if the schema forgets to say so.
  const identifier = [...dotted(schema.primaryIdentifier), ...(spec?.cfnRefIdentifier ?? [])];
  const identifying = identifier.filter((path) => !readOnly.includes(path));
  const doubtful = outermost([...conditional, ...inSpec, ...identifying]);
  const maybe = doubtful.filter((path) => !always.includes(path) && !isInsideAny(path, always));

  const updatable = Object.keys(schema.properties).filter((name) => isUpdatable(schema, marks[name]?.UpdateType));
  const inPlace = updatable.filter((name) => ![readOnly, always, maybe].some((paths) => paths.includes(name)));
  return { always, maybe, inPlace: inPlace.sort() };
}
