// A web back end: VPC, REST and HTTP APIs, Cognito and log groups. REVISION changes only what hotswap can apply.
const cdk = require('aws-cdk-lib');
const {
  aws_apigateway: rest,
  aws_apigatewayv2: http,
  aws_apigatewayv2_integrations: integrations,
  aws_cloudwatch: cloudwatch,
  aws_cognito: cognito,
  aws_ec2: ec2,
  aws_lambda: lambda,
  aws_logs: logs,
} = cdk;

const REVISION = process.env.REVISION ?? '1';
const CIDR = '10.20.0.0/16';
const app = new cdk.App();
const stack = new cdk.Stack(app, 'Web');
const handler = (id, props) =>
  new lambda.Function(stack, id, {
    runtime: lambda.Runtime.NODEJS_22_X,
    handler: 'index.handler',
    code: lambda.Code.fromInline(`exports.handler = async () => ({ statusCode: 200, body: '${id} ${REVISION}' });`),
    ...props,
    environment: { REVISION, ...props.environment },
  });

const vpc = new ec2.Vpc(stack, 'Vpc', {
  ipAddresses: ec2.IpAddresses.cidr(CIDR),
  maxAzs: 2,
  natGateways: 0,
  restrictDefaultSecurityGroup: false,
  subnetConfiguration: [
    { name: 'edge', subnetType: ec2.SubnetType.PUBLIC },
    { name: 'app', subnetType: ec2.SubnetType.PRIVATE_ISOLATED },
  ],
});
vpc.addGatewayEndpoint('S3', { service: ec2.GatewayVpcEndpointAwsService.S3 });
const group = new ec2.SecurityGroup(stack, 'Group', { vpc });
group.addIngressRule(ec2.Peer.ipv4(CIDR), ec2.Port.tcp(443));
const pool = new cognito.UserPool(stack, 'Users');
const client = pool.addClient('Browser');
const logGroup = new logs.LogGroup(stack, 'AppLogs', { retention: logs.RetentionDays.ONE_WEEK });
const accessLogs = new logs.LogGroup(stack, 'AccessLogs');

const backend = handler('Backend', {
  vpc,
  securityGroups: [group],
  logGroup,
  environment: {
    VPC: vpc.vpcId,
    DEFAULT_GROUP: vpc.vpcDefaultSecurityGroup,
    GROUP: group.securityGroupId,
    SUBNETS: cdk.Fn.join(
      ',',
      vpc.isolatedSubnets.map((subnet) => subnet.subnetId),
    ),
    LOG_GROUP: logGroup.logGroupName,
    LOG_GROUP_ARN: logGroup.logGroupArn,
    POOL: pool.userPoolId,
    POOL_ARN: pool.userPoolArn,
    CLIENT: client.userPoolClientId,
  },
});
const api = new rest.RestApi(stack, 'Api', {
  cloudWatchRole: false,
  deployOptions: { stageName: 'live', accessLogDestination: new rest.LogGroupLogDestination(accessLogs) },
});
api.root.addResource('items').addResource('{id}').addMethod('GET', new rest.LambdaIntegration(backend));
const hooks = new http.HttpApi(stack, 'Hooks');
hooks.addRoutes({
  path: '/hook',
  methods: [http.HttpMethod.POST],
  integration: new integrations.HttpLambdaIntegration('Hook', backend),
});
new cloudwatch.Alarm(stack, 'Errors', { metric: backend.metricErrors(), threshold: 1, evaluationPeriods: 1 });

const canary = handler('Canary', {
  environment: {
    API_URL: api.url,
    API_ARN: api.arnForExecuteApi('GET', '/items/*'),
    HOOKS_URL: hooks.url,
    BLOCK: cdk.Fn.select(2, cdk.Fn.cidr(CIDR, 4, '8')),
    BANNER: cdk.Fn.base64(`web ${REVISION}`),
  },
});

const outputs = {
  BackendName: backend.functionName,
  CanaryName: canary.functionName,
  RootResource: api.restApiRootResourceId,
  HooksEndpoint: hooks.apiEndpoint,
  Issuer: pool.userPoolProviderName,
  FirstZone: vpc.availabilityZones[0],
};
for (const [name, value] of Object.entries(outputs)) new cdk.CfnOutput(stack, name, { value });
