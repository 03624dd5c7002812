// Some replacements are only in the prose of AWS's reference, with no flag in the schema. This finds the properties
// whose prose may say so while the generated rules say "in place", and checks that each has been read.
import { createHash } from 'node:crypto';

/** @import { Spec, SpecDefinitions, SpecProperties, SpecType, UpdateRules } from './update-rules.mjs' */

/**
 * @typedef {object} Mention The sentences, anywhere in one top-level property, that may tell of a replacement.
 * @property {string} key The type, the property and a digest of the sentences, as a line of the reviews starts.
 * @property {string[]} sentences Each starts with the first path that has the sentence.
 */

const WORDINGS = [
  /replac|re-?creat/i,
  /delet\w+ and .{0,30}creat/i,
  /(chang|updat|modif).{0,80}(creates? a new|new \w+ (is|will be) created|(is|will be) deleted|data loss|destroy)/i,
];

/**
 * The prose of these properties and of their nested types.
 * @param {SpecProperties} properties
 * @param {SpecDefinitions} definitions
 * @param {string[]} enclosing The ids of the nested types on the way here. Some types contain themselves.
 * @returns {{ path: string, prose: string }[]} Only prose that has one of the wordings.
 */
function proseOf(properties, definitions, enclosing) {
  /**
   * @param {string} path
   * @param {string} [prose]
   */
  const ifWorded = (path, prose = '') => (WORDINGS.some((wording) => wording.test(prose)) ? [{ path, prose }] : []);
  /**
   * @param {string} path
   * @param {SpecType} type
   * @returns {{ path: string, prose: string }[]}
   */
  const proseBelow = (path, type) => {
    if (type.element) return proseBelow(`${path}.*`, type.element);
    if (type.types) return type.types.flatMap((alternative) => proseBelow(path, alternative));
    const id = type.reference?.$ref;
    if (id === undefined || enclosing.includes(id)) return [];
    const definition = definitions.get(id);
    const members = proseOf(definition?.properties ?? {}, definitions, [...enclosing, id]);
    return [
      ...ifWorded(path, definition?.documentation),
      ...members.map((member) => ({ ...member, path: `${path}.${member.path}` })),
    ];
  };
  return Object.entries(properties).flatMap(([name, { type, documentation }]) => [
    ...ifWorded(name, documentation),
    ...proseBelow(name, type),
  ]);
}

/**
 * @param {string} prose
 * @returns {string[]} The sentences that have one of the wordings outside the address of a link.
 */
function wordedSentences(prose) {
  const sentences = prose.replaceAll(/\]\([^)]*\)/g, ']').split(/(?<=\.)\s+|\n+/);
  return sentences.filter((sentence) => WORDINGS.some((wording) => wording.test(sentence)));
}

/**
 * @param {Spec} spec
 * @param {SpecDefinitions} definitions
 * @param {UpdateRules} rules The generated rules of the same type.
 * @returns {Mention[]}
 */
export function mentionsOfReplacement(spec, definitions, rules) {
  const replacing = [...rules.always, ...rules.maybe];
  return Object.entries(spec.properties).flatMap(([name, property]) => {
    if (!rules.inPlace.includes(name)) return [];
    /** @type {Map<string, string>} */
    const pathOfSentence = new Map();
    for (const { path, prose } of proseOf({ [name]: property }, definitions, [])) {
      if (replacing.some((other) => `${path}.`.startsWith(`${other}.`))) continue;
      for (const sentence of wordedSentences(prose)) pathOfSentence.set(sentence, pathOfSentence.get(sentence) ?? path);
    }
    if (pathOfSentence.size === 0) return [];
    const hash = createHash('sha256').update([...pathOfSentence.keys()].sort().join('\n'));
    const key = [spec.cloudFormationType.replace(/^AWS::/, ''), name, hash.digest('hex').slice(0, 6)].join(' | ');
    return [{ key, sentences: [...pathOfSentence].map(([sentence, path]) => `${path}: ${sentence}`) }];
  });
}

/**
 * @param {Mention[]} mentions
 * @param {string} reviews The text of the file that has a line for each mention.
 * @returns {string[]} A complaint for each mention that has no line, and for each line that has no mention.
 */
export function complaintsAboutReviews(mentions, reviews) {
  const lines = reviews.split(/\r?\n/).filter((line) => line !== '' && !line.startsWith('#'));
  const reviewed = lines.map((line) => line.split(' | ').slice(0, 3).join(' | '));
  const unread = mentions.filter(({ key }) => !reviewed.includes(key));
  const stale = reviewed.filter((key) => !mentions.some((mention) => mention.key === key));
  return [
    ...unread.map(({ key, sentences }) => [`Add a line for: ${key}`, ...sentences].join('\n    ')),
    ...stale.map((key) => `Remove the line for: ${key}`),
  ];
}
