export const HELP = `Evaluates a CloudFormation template, or a CDK app, against what is deployed, or tells what deploying it would do.

Usage:
  cfn-evaluate STACK [--template FILE]     one stack: its deployed template, or FILE
  cfn-evaluate --template FILE             no AWS; FILE may be - for standard input
  cfn-evaluate --app DIR [PATTERN...]      the stacks of a cloud assembly
  cfn-evaluate --cdk ARG...                the project's own CDK CLI, whose hotswap then uses this evaluator

Values:
  --parameter KEY=VALUE     a parameter; with --app also STACK:KEY=VALUE; repeatable
  --parameters-file FILE    the AWS CLI's list, CodePipeline's {"Parameters": {...}}, or a plain map;
                            in JSON or YAML; repeatable
  --attribute ID.NAME=VALUE an attribute that you know, such as a custom resource's; repeatable
  --physical-id ID=VALUE    a resource's physical id, from which its attributes are derived; repeatable
  --export NAME=VALUE       an export's value; repeatable
  --ssm NAME=VALUE          the value in SSM, for an SSM-typed parameter or a resolved reference; repeatable
  --reveal-secrets          give attributes that are credentials, and references to secrets
  --resolve-references      give each {{resolve:...}} in a resource its present value; --env always does,
                            and --diff never
  --nested                  evaluate nested stacks too; --app and --diff always do

After a deployment:
  --predict                 give the values as they would be then
  --diff                    print what would change, and why the deployment would fail;
                            as text, unless --format is json or yaml
  --fail-on LIST            exit with 2 if something was not compared, or on a change of a listed kind:
                            any, or destructive (a resource with data may go, or lose its policy or a replica)
  --accept TARGET|CODE      what is found in this resource or construct, or has this code, fails nothing; repeatable
  --exclusively             leave out the stacks that the selected ones depend on
  --no-previous-parameters  a parameter that is not given takes its Default, not its deployed value

Output:
  --get TARGET[.ATTRIBUTE]  only the Ref of this resource, or this attribute of it
  --select PATH             only this part of the evaluated template; a string prints bare.
                            CHILD/PATH selects in the nested stack with the logical id CHILD, and
                            TARGET.PATH in a resource, with a path as --diff prints it
  --resource TARGET         only this resource, at which --select then starts.
                            A TARGET is a logical id, a construct path, or its tail
  --explain TARGET|PATH     what each value of a resource, or at a path, is made from
  --uses TARGET             each place that a resource, a parameter or an export flows into
  --format json|yaml|env    env prints the selected map for eval in a POSIX shell
  --stats                   add the calls and the time, which differ from run to run
  --strict                  exit with 2 if anything is unresolved, a parameter breaks a constraint,
                            or an app lacks context
  --allow CODE              reports with this code do not fail --strict; repeatable

An environment:
  --env TARGET              print the variables of a function, an ECS service or task, or a build project,
                            as env unless --format is dotenv, json or yaml; secrets need --reveal-secrets
  --container NAME          the container, if the task definition has several
  -- COMMAND [ARG...]       run COMMAND with those variables, secrets included, and print none

AWS:
  --region REGION, --profile PROFILE
  --offline                 make no call, and need no credentials; no stack counts as deployed
  --record FILE             save the answers from AWS as a snapshot
  --snapshot FILE           answer from a snapshot, and not from AWS

  -h, --help                --version

Examples:
  cfn-evaluate --cdk deploy --watch --hotswap
  cfn-evaluate --app cdk.out --get Data/Orders.Arn
  cfn-evaluate orders --select Outputs.Url.Value
  cfn-evaluate --template stack.yaml --region eu-west-1 --parameter Stage=prod
  cfn-evaluate --app cdk.out 'Prod/*' --strict --record prod.snapshot.json
  cfn-evaluate --app cdk.out --diff --fail-on destructive
  cfn-evaluate --app cdk.out --offline --predict --strict --allow KNOWN_AFTER_DEPLOYMENT
  cfn-evaluate --app cdk.out --env Prod/Api/Handler -- node local.js
  cfn-evaluate orders --env Task --container web --format dotenv

Exit status: 0; 1 for an error; 2 if the selected value or a variable, or with --strict anything, is unresolved,
or if a diff has a problem or fails --fail-on. A COMMAND that runs gives its own.
`;
