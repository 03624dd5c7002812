// An order pipeline: Lambda, DynamoDB, SQS, SNS, S3 and Step Functions. REVISION changes only what hotswap can apply.
const cdk = require('aws-cdk-lib');
const {
  aws_dynamodb: dynamodb,
  aws_events: events,
  aws_events_targets: targets,
  aws_kms: kms,
  aws_lambda: lambda,
  aws_lambda_event_sources: sources,
  aws_s3: s3,
  aws_sns: sns,
  aws_sns_subscriptions: subscriptions,
  aws_sqs: sqs,
  aws_stepfunctions: sfn,
  aws_stepfunctions_tasks: tasks,
} = cdk;

const REVISION = process.env.REVISION ?? '1';
const app = new cdk.App();
const stack = new cdk.Stack(app, 'Orders');
const handler = (id, environment) =>
  new lambda.Function(stack, id, {
    runtime: lambda.Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: lambda.Code.fromInline(`exports.handler = async () => ({ from: '${id}', revision: '${REVISION}' });`),
    environment: { REVISION, ...environment },
  });

const key = new kms.Key(stack, 'Key');
const table = new dynamodb.Table(stack, 'Table', {
  partitionKey: { name: 'id', type: dynamodb.AttributeType.STRING },
  billingMode: dynamodb.BillingMode.PAY_PER_REQUEST,
  stream: dynamodb.StreamViewType.NEW_IMAGE,
});
const receipts = new s3.Bucket(stack, 'Receipts', { enforceSSL: true });
const dead = new sqs.Queue(stack, 'Dead');
const queue = new sqs.Queue(stack, 'Queue', { deadLetterQueue: { queue: dead, maxReceiveCount: 3 } });
const topic = new sns.Topic(stack, 'Placed');
const bus = new events.EventBus(stack, 'Bus', { eventBusName: 'orders' });
topic.addSubscription(new subscriptions.SqsSubscription(queue));
new events.Rule(stack, 'Refunds', {
  eventBus: bus,
  eventPattern: { source: ['refunds'] },
  targets: [new targets.SqsQueue(queue)],
});

// Only physical ids, and the attributes that the published evaluator formats itself.
const charge = handler('Charge', {
  TABLE: table.tableName,
  TABLE_ARN: table.tableArn,
  KEY_ARN: key.keyArn,
  BUCKET: receipts.bucketName,
  RECEIPTS: receipts.arnForObjects('receipts/*'),
  QUEUE_URL: queue.queueUrl,
  TOPIC_ARN: topic.topicArn,
  BUS: bus.eventBusName,
  BUS_ARN: bus.eventBusArn,
});
table.grantReadWriteData(charge);
receipts.grantPut(charge);
key.grantEncrypt(charge);

const flow = new sfn.StateMachine(stack, 'Flow', {
  definitionBody: sfn.DefinitionBody.fromChainable(
    new tasks.LambdaInvoke(stack, 'Take payment', { lambdaFunction: charge }).next(
      new tasks.SnsPublish(stack, 'Announce', { topic, message: sfn.TaskInput.fromText('paid') }),
    ),
  ),
});

// Attributes for which the published evaluator asks Cloud Control.
const intake = handler('Intake', {
  QUEUE_ARN: queue.queueArn,
  QUEUE_NAME: queue.queueName,
  DEAD_ARN: dead.queueArn,
  TOPIC_NAME: topic.topicName,
  FLOW_ARN: flow.stateMachineArn,
  FLOW_NAME: flow.stateMachineName,
  CHARGE_ARN: charge.functionArn,
  BUCKET_HOST: receipts.bucketRegionalDomainName,
  BUCKET_URL: receipts.urlForObject('index.html'),
  WHERE: cdk.Fn.sub('${AWS::StackName} in ${AWS::AccountId}/${AWS::Region}'),
});
intake.addEventSource(new sources.SqsEventSource(queue));
flow.grantStartExecution(intake);

const outputs = {
  ChargeName: charge.functionName,
  IntakeName: intake.functionName,
  QueueArn: queue.queueArn,
  StreamArn: table.tableStreamArn,
  FlowArn: flow.stateMachineArn,
  BucketHost: receipts.bucketDomainName,
};
for (const [name, value] of Object.entries(outputs)) new cdk.CfnOutput(stack, name, { value });
