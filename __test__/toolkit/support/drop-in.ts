// It compiles only if this package's class can stand in for the published one.
import type * as Ours from '../../../index';
import type { SDK } from '../../../node_modules/@aws-cdk/toolkit-lib/lib/api/aws-auth/sdk';
import type * as Theirs from '../../../node_modules/@aws-cdk/toolkit-lib/lib/api/cloudformation/evaluate-cloudformation-template';

/** It compiles only if `From` can be used as `To`. */
type Fits<From extends To, To> = [From, To];

/** The public members. Private ones make a class nominal, so a nested evaluator's own class is left out. */
type Members<Class> = {
  [Name in keyof Class]: Name extends 'createNestedEvaluateCloudFormationTemplate'
    ? Class[Name] extends (...args: infer Args) => Promise<Class>
      ? (...args: Args) => void
      : 'does not give its own class'
    : Class[Name] extends (...args: infer Args) => infer Result
      ? // As a property, its parameters are compared strictly.
        (...args: Args) => Result
      : Class[Name];
};
type OurMembers = Members<Ours.EvaluateCloudFormationTemplate>;
type TheirMembers = Members<Theirs.EvaluateCloudFormationTemplate>;

export type Checks = [
  Fits<OurMembers, TheirMembers>,
  Fits<TheirMembers, OurMembers>,
  Fits<Theirs.EvaluateCloudFormationTemplateProps, Ours.EvaluateCloudFormationTemplateProps>,
  Fits<keyof Theirs.EvaluateCloudFormationTemplateProps, keyof Ours.EvaluateCloudFormationTemplateProps>,
  Fits<Ours.CfnEvaluationException, Theirs.CfnEvaluationException>,
  Fits<{ stackName: string; sdk: SDK }, Ours.EvaluateTemplateOptions>,
  // @ts-expect-error A member that is missing is noticed.
  Fits<Omit<OurMembers, 'metadataFor'>, TheirMembers>,
  // @ts-expect-error So is an object that is no sdk.
  Fits<{ stackName: string; sdk: object }, Ours.EvaluateTemplateOptions>,
];
