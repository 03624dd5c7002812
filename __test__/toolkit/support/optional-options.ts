// Under `exactOptionalPropertyTypes`, it compiles only if each option that may be left out may also be `undefined`.
import type * as Ours from '../../../index';

/** The optional keys that refuse `undefined`. */
type Refusing<Options> = {
  [Name in keyof Options]-?: object extends Pick<Options, Name>
    ? Record<Name, undefined> extends Pick<Options, Name>
      ? never
      : Name
    : never;
}[keyof Options];

type None<Names extends never> = Names;

export type Checks = [
  None<Refusing<Ours.EvaluateTemplateOptions>>,
  None<Refusing<Ours.EvaluateAppOptions>>,
  None<Refusing<Ours.DiffAppOptions>>,
  None<Refusing<Ours.EnvironmentTarget>>,
  None<Refusing<Ours.AwsCredentials>>,
  None<Refusing<Ours.BestEffortOptions>>,
  None<Refusing<Ours.EvaluateCloudFormationTemplateProps>>,
  // @ts-expect-error An option that refuses it is noticed.
  None<Refusing<{ region?: string }>>,
];
