// Importing this module puts the evaluator in place in toolkit-lib and the CDK CLI.
export {};
