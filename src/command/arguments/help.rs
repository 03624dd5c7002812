//! `--help`: one page for each mode. The page of the default mode also has the flags that all modes share.

use super::{FLAGS, Flag, MODES, Mode, Takes};

const USAGE: &str = "\
Evaluates a CloudFormation template, or a CDK app, against what is deployed, or tells what deploying it would do.

Usage:
  cfn-evaluate STACK [--template FILE]     one stack: its deployed template, or FILE
  cfn-evaluate --template FILE             no AWS
  cfn-evaluate --app DIR [PATTERN...]      the stacks of a cloud assembly
  cfn-evaluate --cdk ARG...                the project's own CDK CLI, whose hotswap then uses this evaluator
";
const SUBJECT: &str = "(STACK | --template FILE | --app DIR [PATTERN...])";
const CHILD: &str = "  -- COMMAND [ARG...]        run COMMAND with those variables, secrets included, and print none\n";

pub fn help(mode: Mode) -> String {
    let row = mode.row();
    let lines = |is_listed: &dyn Fn(Flag) -> bool| -> String {
        FLAGS.iter().filter(|flag| is_listed(**flag)).map(|flag| line(*flag, mode)).collect()
    };
    let is_shared = |flag: Flag| flag.row().modes == MODES && flag != Flag::Format;
    let own = lines(&|flag| flag.row().modes.contains(&mode) && !is_shared(flag));
    let flags = match row.flag {
        Some(flag) => {
            let (usage, child) = (spelled(flag), if mode == Mode::Env { CHILD } else { "" });
            let others = "`cfn-evaluate --help` has the flags for parameters, secrets and AWS, which every mode takes.";
            format!("Usage: cfn-evaluate {SUBJECT} {usage}\n\n{own}{child}\n{others}\n")
        }
        None => {
            let modes = lines(&|flag| MODES.iter().any(|mode| mode.row().flag == Some(flag)));
            let shared = lines(&is_shared);
            format!(
                "{USAGE}\nModes, each with its own --help:\n{modes}\nWith no mode:\n{own}\nIn every mode:\n{shared}"
            )
        }
    };
    let examples: String = row.examples.iter().map(|example| format!("  cfn-evaluate {example}\n")).collect();
    format!(
        "{flags}A TARGET is a logical id, a construct path, or its tail.\n\nExamples:\n{examples}\
         Exit status: 0; 1 for an error; 2 if {}.\n",
        row.fails
    )
}

/// Such as `--select PATH`.
fn spelled(flag: Flag) -> String {
    match flag.row().takes {
        Takes::Nothing => flag.to_string(),
        Takes::Last(value) | Takes::Once(value) | Takes::Each(value) | Takes::Pairs(value) => format!("{flag} {value}"),
    }
}

fn line(flag: Flag, mode: Mode) -> String {
    let more = match flag.row().takes {
        _ if flag == Flag::Format => format!(" {}", mode.row().format_names()),
        Takes::Each(_) | Takes::Pairs(_) => "; repeatable".to_owned(),
        _ => String::new(),
    };
    format!("  {:26} {}{more}\n", spelled(flag), flag.row().help)
}
