//! The command's modes and flags. The parser, its errors, the library's options and `--help` all come from these rows.

use serde::Serialize;
use ts_rs::TS;

use self::{
    Mode::{Diff, Env, Evaluate, Explain, Get, Uses},
    Takes::{Each, Last, Nothing, Once, Pairs},
};
use crate::command::diff::FailOn;

/// What the command prints. Every mode but `Evaluate` has a flag that chooses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Get,
    Env,
    Uses,
    Explain,
    Diff,
    Evaluate,
}

/// If the flags of several modes are given, the first mode here refuses the others.
pub const MODES: &[Mode] = &[Get, Env, Uses, Explain, Diff, Evaluate];

pub struct ModeRow {
    pub flag: Option<Flag>,
    pub formats: &'static [Format],
    /// The error for `--strict`, if the mode has a check of its own.
    pub refuses_strict: Option<&'static str>,
    /// When the exit status is 2.
    pub fails: &'static str,
    pub examples: &'static [&'static str],
}

impl ModeRow {
    pub fn format_names(&self) -> String {
        super::alternatives(self.formats.iter().map(|format| format.name()))
    }
}

impl Mode {
    pub fn row(self) -> ModeRow {
        let plain = ModeRow {
            flag: None,
            formats: &[Format::Json, Format::Yaml],
            refuses_strict: None,
            fails: "--strict fails",
            examples: &[],
        };
        match self {
            Get => ModeRow {
                flag: Some(Flag::Get),
                refuses_strict: Some("--get takes no --strict, since it always fails if there is no value"),
                fails: "there is no value",
                examples: &["--app cdk.out --get Data/Orders.Arn"],
                ..plain
            },
            Env => ModeRow {
                flag: Some(Flag::Env),
                formats: &[Format::Env, Format::Dotenv, Format::Json, Format::Yaml],
                refuses_strict: Some("--env takes no --strict, since it always fails if a variable has no value"),
                fails: "a variable has no value. A command after -- gives its own status",
                examples: &["--app cdk.out --env Api/Handler -- node local.js", "orders --env Task --format dotenv"],
            },
            Uses => ModeRow { flag: Some(Flag::Uses), examples: &["--app cdk.out --uses Data/Orders"], ..plain },
            Explain => ModeRow { flag: Some(Flag::Explain), examples: &["orders --explain Outputs.Url"], ..plain },
            Diff => ModeRow {
                flag: Some(Flag::Diff),
                formats: &[Format::Text, Format::Markdown, Format::Json, Format::Yaml],
                refuses_strict: Some("--strict is for an evaluation; with --diff, use --fail-on"),
                fails: "the deployment would fail, or the gate of --fail-on fails",
                examples: &[
                    "orders --template stack.yaml --diff",
                    "--diff --base ../main --fail-on destructive --write markdown=report.md",
                ],
            },
            Evaluate => ModeRow {
                formats: &[Format::Json, Format::Yaml, Format::Env],
                fails: "the selected value is unresolved, or --strict fails",
                examples: &[
                    "orders --select Outputs.Url.Value",
                    "--template stack.yaml --region eu-west-1 --parameter Stage=prod",
                    "--app cdk.out 'Prod/*' --strict --record prod.snapshot.json",
                    "--cdk deploy --watch --hotswap",
                ],
                ..plain
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Markdown,
    Json,
    Yaml,
    Env,
    Dotenv,
}

impl Format {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pub const FAIL_ON: &[(&str, FailOn)] =
    &[("any", FailOn::Any), ("destructive", FailOn::Destructive), ("broadening", FailOn::Broadening)];

/// What follows a flag, with its placeholder in the help.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// A value. If the flag is repeated, the last value wins.
    Last(&'static str),
    /// A value. Repeating the flag is an error, since the user would expect both values to count.
    Once(&'static str),
    /// A value, any number of times.
    Each(&'static str),
    /// `KEY=VALUE`, any number of times.
    Pairs(&'static str),
}

pub struct FlagRow {
    pub name: &'static str,
    pub takes: Takes,
    pub modes: &'static [Mode],
    /// The option of the library that gets the flag's value.
    pub option: Option<&'static str>,
    /// One of these flags must be given too.
    pub needs: &'static [Flag],
    pub help: &'static str,
}

macro_rules! flags {
    ($($flag:ident: $name:literal, $takes:expr, $modes:expr, $option:expr, [$($needs:ident),*], $help:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Flag { $($flag),* }

        pub const FLAGS: &[Flag] = &[$(Flag::$flag),*];

        impl Flag {
            pub fn row(self) -> FlagRow {
                match self {
                    $(Self::$flag => FlagRow {
                        name: $name, takes: $takes, modes: $modes, option: $option,
                        needs: &[$(Flag::$needs),*], help: $help,
                    }),*
                }
            }
        }
    };
}

const CHECKED: &[Mode] = &[Evaluate, Explain, Uses];

// The columns are the fields of `FlagRow`. The help lists the flags in this order.
flags! {
    Diff: "diff", Nothing, &[Diff], None, [], "print what a deployment would change, and why it would fail";
    Get: "get", Once("TARGET[.ATTRIBUTE]"), &[Get], Some("target"), [],
        "print a resource's Ref, or one of its attributes";
    Env: "env", Once("TARGET"), &[Env], Some("target"), [],
        "print the variables of a function, an ECS service or task, or a build project";
    Explain: "explain", Once("TARGET|PATH"), &[Explain], None, [],
        "print what each value of a resource, or at a path, is made from";
    Uses: "uses", Once("TARGET"), &[Uses], None, [],
        "print each place that a resource, a parameter or an export flows into";

    Base: "base", Once("FILE|DIR"), &[Diff], None, [],
        "compare with this earlier template or app, and not with the account";
    FailOn: "fail-on", Once("LIST"), &[Diff], None, [],
        "exit with 2 if a part was not compared, or on these changes: any, destructive, broadening";
    Accept: "accept", Each("TARGET|CODE"), &[Diff], None, [],
        "findings in this resource or construct, or with this code, fail nothing";
    Exclusively: "exclusively", Nothing, &[Diff], Some("exclusively"), [App],
        "leave out the stacks that the selected ones depend on";
    Verbose: "verbose", Nothing, &[Diff], None, [], "fold nothing, and show the properties of what is added";
    Write: "write", Pairs("FORMAT=FILE"), &[Diff], None, [], "also save the diff in this format";
    SourceUrl: "source-url", Once("PREFIX"), &[Diff], None, [], "in Markdown, link each finding to its line under this URL";
    MaxBytes: "max-bytes", Once("N"), &[Diff], None, [], "fit Markdown into N bytes, and not a GitHub comment's 65000";
    Container: "container", Once("NAME"), &[Env], Some("container"), [],
        "the container, if the task definition has several";
    Select: "select", Last("PATH"), &[Evaluate], None, [],
        "print one part of the template: a path, CHILD/PATH in a nested stack, or TARGET.PATH";
    Resource: "resource", Once("TARGET"), &[Evaluate, Explain], None, [],
        "only this resource, at which a PATH then starts";
    Strict: "strict", Nothing, CHECKED, None, [],
        "exit with 2 on anything unresolved, a broken constraint, or missing context";
    Allow: "allow", Each("CODE"), CHECKED, None, [Strict], "reports with this code do not fail --strict";
    Format: "format", Last("FORMAT"), MODES, None, [], "print as";

    Template: "template", Last("FILE"), MODES, None, [], "the template to evaluate; - is standard input";
    App: "app", Last("DIR"), MODES, Some("assembly"), [], "a cloud assembly such as cdk.out, or a folder with a cdk.json to synthesize";
    Nested: "nested", Nothing, MODES, Some("nested"), [], "evaluate nested stacks too; --app and --diff always do";
    Parameter: "parameter", Pairs("KEY=VALUE"), MODES, Some("parameters"), [],
        "a parameter; with --app also STACK:KEY=VALUE";
    ParametersFile: "parameters-file", Each("FILE"), MODES, None, [],
        "parameters in JSON or YAML: the AWS CLI's list, CodePipeline's file, or a map";
    Attribute: "attribute", Pairs("ID.NAME=VALUE"), MODES, Some("attributes"), [],
        "an attribute that you know, such as a custom resource's";
    PhysicalId: "physical-id", Pairs("ID=VALUE"), MODES, Some("physicalIds"), [],
        "a resource's physical id, from which its attributes are derived";
    Export: "export", Pairs("NAME=VALUE"), MODES, Some("exports"), [], "an export's value";
    Ssm: "ssm", Pairs("NAME=VALUE"), MODES, Some("ssmParameters"), [],
        "a value in SSM, for an SSM-typed parameter or a resolved reference";
    Predict: "predict", Nothing, MODES, Some("predict"), [], "give the values as they would be after a deployment";
    NoPreviousParameters: "no-previous-parameters", Nothing, MODES, None, [Predict, Diff],
        "with --predict or --diff, a parameter that is not given takes its Default";
    RevealSecrets: "reveal-secrets", Nothing, MODES, Some("revealSecrets"), [],
        "give attributes that are credentials, and references to secrets";
    ResolveReferences: "resolve-references", Nothing, MODES, Some("resolveDynamicReferences"), [],
        "give each {{resolve:...}} its present value; --env always does, and --diff never";
    Region: "region", Last("REGION"), MODES, Some("region"), [], "as in the AWS CLI";
    Profile: "profile", Last("PROFILE"), MODES, Some("profile"), [], "as in the AWS CLI";
    Offline: "offline", Nothing, MODES, Some("offline"), [],
        "make no call, and need no credentials; no stack counts as deployed";
    Record: "record", Last("FILE"), MODES, None, [], "save the answers from AWS as a snapshot";
    Snapshot: "snapshot", Last("FILE"), MODES, None, [], "answer from a snapshot, and not from AWS";
    Stats: "stats", Nothing, MODES, None, [], "add the calls and the time, which differ from run to run";
    Help: "help", Nothing, MODES, None, [], "print this page, or that of a mode; also -h";
    Version: "version", Nothing, MODES, None, [], "print the version";
}

impl std::fmt::Display for Flag {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "--{}", self.row().name)
    }
}
