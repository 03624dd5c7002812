//! The corrections of instances, and of the groups and clusters that run instances.

use crate::resource_types::{
    Condition::{self, Added, Is, KeepsStart, Removed, Reordered, StartedWith, Was, WasUnset},
    Correction,
    Replaces::{Maybe, No, Yes},
    correction::any_change,
};

const WILL_REPLACE: &str = "UpdatePolicy.AutoScalingReplacingUpdate.WillReplace";
const WAS_REPLACING: Condition = Was(WILL_REPLACE, "true");
const IS_REPLACING: Condition = Is(WILL_REPLACE, "true");

pub(super) const AUTO_SCALING_GROUP: &[Correction] = &[
    Correction {
        paths: &["LaunchConfigurationName"],
        cases: &[
            (&[IS_REPLACING, Added], Maybe),
            (&[IS_REPLACING, Removed], Maybe),
            (&[WAS_REPLACING, IS_REPLACING], Yes),
            (&[WAS_REPLACING], Maybe),
            (&[IS_REPLACING], Maybe),
        ],
        otherwise: No,
        source: "The reference of `UpdatePolicy` says that only `WillReplace` replaces the group itself. It is silent \
                 on the update that turns the policy.",
    },
    Correction {
        paths: &["LaunchTemplate", "MixedInstancesPolicy", "PlacementGroup", "VPCZoneIdentifier"],
        cases: &[(&[WAS_REPLACING], Maybe), (&[IS_REPLACING], Maybe)],
        otherwise: No,
        source: "The reference of `UpdatePolicy` says that only `WillReplace` replaces the group itself. An empty \
                 group is reported to stay even then (cloudformation-coverage-roadmap#1475).",
    },
];

const INSTANCE_TYPE: &str = "Properties.InstanceType";
/// A launch template or the default, `m1.small`, then gives the type.
const HAD_NO_TYPE: Condition = WasUnset(INSTANCE_TYPE);
const MAY_HAVE_STORE_ROOT: Condition =
    StartedWith(INSTANCE_TYPE, &["c1.", "c3.", "d2.", "i2.", "m1.", "m2.", "m3.", "r3.", "x1."]);

pub(super) const INSTANCE: &[Correction] = &[
    Correction {
        paths: &["BlockDeviceMappings"],
        cases: &[(&[Reordered], Maybe)],
        otherwise: Yes,
        source: "The reference says that a change to anything but `DeleteOnTermination` replaces the instance.",
    },
    any_change(
        &["BlockDeviceMappings.*.Ebs.DeleteOnTermination"],
        No,
        "The reference says that this changes with no interruption.",
    ),
    Correction {
        paths: &["UserData"],
        cases: &[(&[HAD_NO_TYPE], Maybe), (&[MAY_HAVE_STORE_ROOT], Maybe)],
        otherwise: No,
        source: "The reference says that an instance with an EBS root restarts. EC2's guide allows another root only \
                 in these families.",
    },
    Correction {
        paths: &["InstanceType"],
        cases: &[(&[MAY_HAVE_STORE_ROOT], Maybe), (&[KeepsStart('.')], No)],
        otherwise: Maybe,
        source: "The reference says that an instance with an EBS root restarts if the two types are compatible.",
    },
    any_change(
        &["SecurityGroupIds"],
        No,
        "The reference's older editions say that only an instance outside a VPC is replaced, and none is left.",
    ),
];

pub(super) const EMR_CLUSTER: &[Correction] = &[
    any_change(
        &[
            "Instances.AdditionalMasterSecurityGroups",
            "Instances.AdditionalSlaveSecurityGroups",
            "Instances.CoreInstanceGroup.EbsConfiguration",
            "Instances.CoreInstanceGroup.InstanceType",
            "Instances.CoreInstanceGroup.Market",
            "Instances.Ec2KeyName",
            "Instances.Ec2SubnetId",
            "Instances.Ec2SubnetIds",
            "Instances.EmrManagedMasterSecurityGroup",
            "Instances.EmrManagedSlaveSecurityGroup",
            "Instances.HadoopVersion",
            "Instances.KeepJobFlowAliveWhenNoSteps",
            "Instances.MasterInstanceGroup.EbsConfiguration",
            "Instances.MasterInstanceGroup.InstanceType",
            "Instances.MasterInstanceGroup.Market",
            "Instances.Placement",
            "Instances.ServiceAccessSecurityGroup",
        ],
        Yes,
        "The spec marks each of these members as replacing. The schema judges only `Instances` as a whole.",
    ),
    any_change(
        &[
            "Instances.CoreInstanceFleet.TargetOnDemandCapacity",
            "Instances.CoreInstanceFleet.TargetSpotCapacity",
            "Instances.CoreInstanceGroup.AutoScalingPolicy",
            "Instances.CoreInstanceGroup.InstanceCount",
            "Instances.TerminationProtected",
            "Instances.UnhealthyNodeReplacement",
        ],
        No,
        "The spec marks none of these members as replacing. The schema judges only `Instances` as a whole.",
    ),
];
