//! The mistakes that can be seen in the command line alone. A flag that would have no effect on a check is refused,
//! since the check would then pass unseen in CI.

use super::{FAIL_ON, FailOn, Flag, Flags, Format, MODES, Mode, STANDARD_INPUT, Takes, alternatives, with_mode_hint};

pub fn check(flags: &Flags) -> Result<(), String> {
    check_subject(flags)?;
    for (flag, value) in &flags.given {
        check_flag(flags, *flag, value)?;
    }
    check_format(flags)?;
    check_gate(flags)?;
    let is_attribute = |pair: &str| {
        let key = pair.split_once('=').map_or("", |(key, _)| key);
        key.match_indices('.').any(|(dot, _)| dot > 0 && dot + 1 < key.len())
    };
    let mistake = match &flags.child {
        Some(child) if child.first().is_none_or(String::is_empty) => "Give a command after --",
        Some(_) if flags.has(Flag::Format) => "Give --format or a command after --, not both",
        _ if flags.has(Flag::Offline) && flags.has(Flag::Snapshot) => "Give --offline or --snapshot, not both",
        _ if flags.has(Flag::Offline) && flags.has(Flag::Record) => {
            "With --offline, there is nothing for --record to save"
        }
        _ if !flags.values(Flag::Attribute).all(is_attribute) => "--attribute takes ID.NAME=VALUE",
        _ if flags.input_files().filter(|file| *file == STANDARD_INPUT).count() > 1 => {
            "Only one file can be standard input"
        }
        _ if flags.value(Flag::Record) == Some("-") => {
            "--record needs a file, since the result goes to standard output"
        }
        _ => return Ok(()),
    };
    Err(mistake.to_owned())
}

fn check_subject(flags: &Flags) -> Result<(), String> {
    match flags.stacks.as_slice() {
        _ if flags.is_app() && flags.has(Flag::Template) => Err("Give --app or --template, not both".to_owned()),
        _ if flags.is_app() => Ok(()),
        [] if flags.has(Flag::Template) || flags.has(Flag::Snapshot) => Ok(()),
        [] => Err("Give a stack, --template or --app".to_owned()),
        [stack] if is_stack_name_or_arn(stack) => Ok(()),
        [stack] => Err(flags.slips.screen(format!(
            "'{stack}' is not a stack's name; give a file with --template, or a cloud assembly with --app"
        ))),
        [first, ..] => Err(with_mode_hint("Give one stack, or use --app".to_owned(), first)),
    }
}

fn is_stack_name_or_arn(word: &str) -> bool {
    let (rest, punctuation) = word.strip_prefix("arn:").map_or((word, "_-"), |rest| (rest, "_-.:/"));
    !rest.is_empty() && rest.chars().all(|letter| letter.is_ascii_alphanumeric() || punctuation.contains(letter))
}

fn check_flag(flags: &Flags, flag: Flag, value: &str) -> Result<(), String> {
    let row = flag.row();
    let mode = flags.mode().row();
    let is_taken = row.modes.contains(&flags.mode());
    let owners = flags_of(row.modes.iter().copied());
    if !is_taken && !row.modes.contains(&Mode::Evaluate) && !owners.contains(&flag) {
        Err(format!("{flag} needs {}", alternatives(owners)))
    } else if !row.needs.is_empty() && !row.needs.iter().any(|needed| flags.has(*needed)) {
        Err(format!("{flag} needs {}", alternatives(row.needs)))
    } else if let Some(refusal) = mode.refuses_strict.filter(|_| flag == Flag::Strict) {
        Err(refusal.to_owned())
    } else if let Some(mode_flag) = mode.flag.filter(|_| !is_taken) {
        Err(format!("Give {mode_flag} or {flag}, not both"))
    } else if value.is_empty() && row.takes != Takes::Nothing {
        // An empty value is often a shell variable that is not set.
        Err(format!("{flag} is empty"))
    } else {
        Ok(())
    }
}

fn flags_of(modes: impl Iterator<Item = Mode>) -> Vec<Flag> {
    modes.filter_map(|mode| mode.row().flag).collect()
}

fn check_format(flags: &Flags) -> Result<(), String> {
    let Some(name) = flags.value(Flag::Format) else { return Ok(()) };
    let mode = flags.mode().row();
    let has_format = |mode: &Mode| mode.row().formats.iter().any(|format| format.name() == name);
    match (flags.format(), mode.flag) {
        (Some(Format::Env), None) if !flags.has(Flag::Select) => {
            Err("--format env needs --select, such as --select Outputs".to_owned())
        }
        (Some(_), _) => Ok(()),
        _ if !has_format(&Mode::Evaluate) && MODES.iter().any(has_format) => {
            Err(format!("--format {name} needs {}", alternatives(flags_of(MODES.iter().copied().filter(has_format)))))
        }
        (None, Some(mode_flag)) => Err(format!("With {mode_flag}, --format must be {}", mode.format_names())),
        (None, None) => Err(format!("--format must be {}", mode.format_names())),
    }
}

fn check_gate(flags: &Flags) -> Result<(), String> {
    let Some(kinds) = flags.fail_on() else {
        let names = alternatives(FAIL_ON.iter().map(|(name, _)| name));
        return Err(format!("--fail-on must be {names}, or a list of them with commas"));
    };
    let names_stack = flags.is_app() || flags.has(Flag::Snapshot) || !flags.stacks.is_empty();
    if kinds.contains(&FailOn::Destructive) && (flags.has(Flag::Offline) || !names_stack) {
        let remedy = if flags.has(Flag::Offline) { "leave out --offline" } else { "give the stack's name" };
        return Err(format!(
            "--fail-on destructive needs a deployed stack to compare with, or it could never fail; {remedy}"
        ));
    }
    Ok(())
}
