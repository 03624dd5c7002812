// What a case pins of a diff. `pinned_diff` in tests/support/json.rs gives the same.

const mapValues = (object, map) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value)]));

/** Such as `parameter Env`, for each origin and then for those that it is made from. */
const originNames = (origins) => origins.flatMap(({ kind, name, from }) => [`${kind} ${name}`, ...originNames(from)]);

function pinnedResource(resource) {
  return {
    ...resource,
    changes: resource.changes.map((change) => ({ ...change, causes: originNames(change.causes) })),
  };
}

/** A diff, with only the code of each problem and gap, and only the kind and the name of each cause. */
function pinnedDiff({ resources, outputs, problems, incomplete, nestedStacks }) {
  const pinned = {
    resources: mapValues(resources, pinnedResource),
    outputs,
    problems: problems.map(({ code }) => code),
  };
  if (incomplete.length > 0) pinned.incomplete = incomplete.map(({ code }) => code);
  if (Object.keys(nestedStacks).length > 0) pinned.nestedStacks = mapValues(nestedStacks, pinnedDiff);
  return pinned;
}

module.exports = { originNames, pinnedDiff };
