const { dirname, join } = require('node:path');

const toolkitRoot = dirname(require.resolve('@aws-cdk/toolkit-lib/package.json'));
/** The package's `exports` map hides this file. */
const EVALUATOR_FILE = join('lib', 'api', 'cloudformation', 'evaluate-cloudformation-template.js');

/** An instance of the class that toolkit-lib publishes. */
const publishedEvaluator = (props) =>
  new (require(join(toolkitRoot, EVALUATOR_FILE)).EvaluateCloudFormationTemplate)(props);

module.exports = { EVALUATOR_FILE, publishedEvaluator, toolkitRoot };
