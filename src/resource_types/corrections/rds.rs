//! The corrections of RDS. "The handler" is the open source of each type, in
//! aws-cloudformation/aws-cloudformation-resource-providers-rds, whose `ImmutabilityHelper` asks for a replacement.

use crate::resource_types::{
    Condition::{Added, Becomes, Is, IsBlank, Moves, Recased, Set, WasBlank},
    Correction,
    Replaces::{Maybe, No, Yes},
    correction::any_change,
};

pub(super) const CLUSTER: &[Correction] = &[
    Correction {
        paths: &["Engine"],
        cases: &[(&[Moves("aurora", "aurora-mysql")], No), (&[Recased], Maybe)],
        otherwise: Yes,
        source: "The open-source handler allows only this move.",
    },
    Correction {
        paths: &["GlobalClusterIdentifier"],
        cases: &[(&[Recased], Maybe), (&[IsBlank], No)],
        otherwise: Yes,
        source: "The open-source handler lets a cluster only leave a global cluster.",
    },
];

pub(super) const INSTANCE: &[Correction] = &[
    any_change(
        &[
            "AutoMinorVersionUpgrade",
            "BackupRetentionPeriod",
            "DBParameterGroupName",
            "MultiAZ",
            "PreferredMaintenanceWindow",
            "StorageType",
        ],
        No,
        "The schema says that it depends, but the open-source handler never asks for a replacement.",
    ),
    Correction {
        paths: &["AvailabilityZone"],
        cases: &[(&[IsBlank, Is("Properties.MultiAZ", "true")], No)],
        otherwise: Yes,
        source: "The open-source handler lets only a Multi-AZ instance give up its zone.",
    },
    Correction {
        paths: &[
            "DBClusterSnapshotIdentifier",
            "DBSnapshotIdentifier",
            "RestoreTime",
            "SourceDBInstanceAutomatedBackupsArn",
            "SourceDbiResourceId",
        ],
        cases: &[(&[IsBlank], No)],
        otherwise: Yes,
        source: "The open-source handler lets the source of a restore only be removed.",
    },
    Correction {
        paths: &["Engine"],
        cases: &[
            (&[Moves("aurora", "aurora-mysql")], No),
            (&[Moves("oracle-se", "oracle-se2")], No),
            (&[Moves("oracle-se1", "oracle-se2")], No),
            (&[Moves("oracle-se2", "oracle-se2-cdb")], No),
            (&[Moves("oracle-ee", "oracle-ee-cdb")], No),
            (&[Added], Maybe),
            (&[Recased], Maybe),
        ],
        otherwise: Yes,
        source: "The open-source handler allows only these moves. It compares an added engine with the live one.",
    },
    Correction {
        paths: &["LicenseModel"],
        cases: &[(&[Set("Properties.DBSecurityGroups")], Maybe)],
        otherwise: No,
        source: "The reference says that a change replaces an instance with `DBSecurityGroups`. The schema says in \
                 place.",
    },
    Correction {
        paths: &["PerformanceInsightsKMSKeyId"],
        cases: &[(&[WasBlank], No)],
        otherwise: Yes,
        source: "The open-source handler lets the key be set once.",
    },
    Correction {
        paths: &["SourceDBClusterIdentifier", "SourceDBInstanceIdentifier"],
        cases: &[(&[WasBlank, IsBlank], Maybe), (&[IsBlank], No)],
        otherwise: Yes,
        source: "The open-source handler lets the source of a replica only be removed, which promotes the replica.",
    },
    Correction {
        paths: &["UseLatestRestorableTime"],
        cases: &[(&[Recased], Maybe), (&[Becomes("true")], Yes)],
        otherwise: No,
        source: "The open-source handler lets the flag only be turned off.",
    },
];
