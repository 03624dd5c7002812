// Templates and an account for the tests of an environment.
const FUNCTION = 'AWS::Lambda::Function';
const SECRET_ARN = 'arn:aws:secretsmanager:us-east-1:111122223333:secret:db-AbCdEf';

/** Each secret has `hunter2` in it. */
const STORED = {
  ssm: { '/host': 'db.test', '/pin': { type: 'SecureString', value: 'pin-hunter2' } },
  secrets: {
    db: { AWSCURRENT: '{"password":"pw-hunter2","port":5432}', AWSPREVIOUS: '{"password":"old-hunter2"}' },
  },
};

const REGION = { AWS_REGION: 'us-east-1', AWS_DEFAULT_REGION: 'us-east-1' };
/** What Lambda sets for a function with no properties, wherever it is deployed. */
const DEFAULTS = { AWS_LAMBDA_FUNCTION_MEMORY_SIZE: '128', AWS_LAMBDA_FUNCTION_VERSION: '$LATEST' };
/** What Lambda sets for the function `f`. */
const STANDARD = { ...REGION, ...DEFAULTS, AWS_LAMBDA_FUNCTION_NAME: 'f', AWS_LAMBDA_LOG_GROUP_NAME: '/aws/lambda/f' };

const lambda = (Variables) => ({ Type: FUNCTION, Properties: { Environment: { Variables } } });

/** A template with the function `Fn`. */
const withFunction = (variables, { Resources, ...sections } = {}) => ({
  ...sections,
  Resources: { Fn: lambda(variables), ...Resources },
});

/** An account whose stack `app` has the function `f`, with the variables `live`. */
function accountWith({ live, resources, ...stack } = {}) {
  return {
    ...STORED,
    cloudControl: { [FUNCTION]: live ? { f: { Environment: { Variables: live } } } : {} },
    stacks: { app: { ...stack, resources: { Fn: { type: FUNCTION, physicalId: 'f' }, ...resources } } },
  };
}

/** Each report as `NAME CODE`. */
const missingIn = ({ unresolved }) => unresolved.map(({ name = '?', code }) => `${name} ${code}`);

module.exports = {
  accountWith,
  DEFAULTS,
  FUNCTION,
  lambda,
  missingIn,
  REGION,
  SECRET_ARN,
  STANDARD,
  STORED,
  withFunction,
};
