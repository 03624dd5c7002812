//! Bounds on what one evaluation may consume. `docs/limits.md` states them for users.

const MIB: usize = 1 << 20;

/// Bytes of template text.
pub const TEXT_BYTES: usize = 10 * MIB;
/// Bytes of a snapshot, as compact JSON.
pub const SNAPSHOT_BYTES: usize = 16 * MIB;
/// Levels of lists and objects in one document. Dropping and serializing recurse this deep.
pub const NESTING: usize = 250;
/// The [weight](crate::Value::weight) of a template once its aliases and loops are expanded.
pub const TEMPLATE_WEIGHT: usize = 32 * MIB;
/// Iterations of all the `Fn::ForEach` loops of one section.
pub const LOOP_ITERATIONS: usize = 100_000;
/// Bytes of one computed string.
pub const VALUE_BYTES: usize = 4 * MIB;
/// Variables in one `Fn::Sub`.
pub const SUB_VARIABLES: usize = 100_000;
/// Warnings about the text of one template. Later ones are left out.
pub const TEXT_WARNINGS: usize = 100;
/// The weight of all the values and reports that one call computes, beyond the weight of its templates.
pub const COMPUTED_WEIGHT: usize = 64 * MIB;
/// Conditions and attributes that wait on each other, in one chain.
pub const CHAIN_LENGTH: usize = 4_000;
/// Levels of lists and objects in the definitions of one chain.
pub const CALL_DEPTH: usize = 40_000;
/// Levels of origins under one expression. Dropping and serializing recurse this deep.
pub const ORIGIN_DEPTH: usize = 200;
/// Other top-level stacks that a change's causes are followed through. The diff of the last one tells the rest, and
/// a chain of stacks would otherwise repeat itself in each.
pub const CAUSE_STACKS: usize = 3;
/// Levels of nested stacks.
pub const STACK_DEPTH: usize = 32;
/// The stacks of one call, nested ones included.
pub const STACKS: usize = 10_000;
/// The weight of all the templates that one call evaluates.
pub const ALL_TEMPLATES_WEIGHT: usize = 256 * MIB;
/// The pairs of items that a diff may compare in order to align two lists of any length.
pub const ALIGNED_PAIRS: usize = 250_000;
/// The further pairs that it may compare for each item of those lists.
pub const ALIGNED_PAIRS_PER_ITEM: usize = 16;
/// Steps of one comparison of two sets of statements or network rules. What is left then only may differ.
pub const POLICY_STEPS: usize = 8_000_000;
/// Pages of one listing.
pub const PAGES: usize = 500;
