/** A mistake on the command line, or in a file that it names. The message says what to do. */
export class UsageError extends Error {}
