//! Variables for a shell, a dotenv file or a process. A variable that would not read back exactly is an error.

use indexmap::IndexMap;

use crate::template::{Text, Value};

type Variables = IndexMap<Text, Text>;

/// Lines for `eval` in a POSIX shell.
pub fn as_env(variables: &Variables) -> Result<String, String> {
    variables.iter().map(|(name, text)| export_line(name, Some(text))).collect()
}

pub fn members_as_env(map: &Value) -> Result<String, String> {
    let line = |(name, member): &(Text, Value)| match member {
        Value::Bool(flag) => export_line(name, Some(&flag.to_string())),
        _ => export_line(name, member.as_text().map(Text::as_str)),
    };
    map.entries().iter().map(line).collect()
}

fn export_line(name: &str, text: Option<&str>) -> Result<String, String> {
    let problem = match text {
        _ if !is_name(name, "_") || name.starts_with(|first: char| first.is_ascii_digit()) => {
            "is not a valid name for a shell variable"
        }
        None => "is not text",
        Some(text) if text.contains('\0') => "holds a NUL character, which a shell cannot",
        Some(text) => return Ok(format!("export {name}='{}'\n", text.replace('\'', r"'\''"))),
    };
    Err(format!("--format env: '{name}' {problem}; use --format json"))
}

pub fn as_dotenv(variables: &Variables) -> Result<String, String> {
    variables.iter().map(|(name, text)| dotenv_line(name, text)).collect()
}

fn dotenv_line(name: &str, text: &str) -> Result<String, String> {
    let problem = match dotenv_quote(text) {
        // A reader in JavaScript may lose a variable called `__proto__`.
        _ if !is_name(name, "_.-") || name == "__proto__" => "is not a name that a dotenv file can hold",
        _ if text.contains(['\0', '\r']) => "holds a NUL or a carriage return, which a dotenv file cannot",
        None => "has quotes or a last backslash that a dotenv file cannot hold",
        Some(quote) => return Ok(format!("{name}={quote}{text}{quote}\n")),
    };
    Err(format!("--format dotenv: '{name}' {problem}; use --format json, or give a command after --"))
}

/// The dotenv package and Node's `--env-file` share no escape, so a value gets a kind of quotes that it does not hold.
fn dotenv_quote(text: &str) -> Option<&'static str> {
    // Between double quotes, `\n` and `\r` stand for line ends.
    let is_safe =
        |quote: &&str| !text.contains(quote) && (*quote != "\"" || !(text.contains(r"\n") || text.contains(r"\r")));
    // The dotenv package may take a closing quote after a backslash for an escaped quote.
    let quote = ["'", "\"", "`"].into_iter().find(is_safe).filter(|_| !text.ends_with('\\'));
    let is_trimmed = text.trim_matches(|edge: char| edge.is_whitespace() || edge == '\u{feff}') == text;
    let can_be_bare =
        is_trimmed && !text.starts_with(['\'', '"', '`']) && !text.contains(['#', '\n', '\u{2028}', '\u{2029}']);
    quote.or(can_be_bare.then_some(""))
}

pub fn for_process(variables: &Variables) -> Result<Vec<(String, String)>, String> {
    let checked = |(name, text): (&Text, &Text)| {
        if name.is_empty() || name.contains(['=', '\0']) {
            Err(format!("'{name}' is not a name that a process's variable can have"))
        } else if text.contains('\0') {
            Err(format!("'{name}' holds a NUL character, which a process's variable cannot"))
        } else {
            Ok((name.to_string(), text.to_string()))
        }
    };
    variables.iter().map(checked).collect()
}

fn is_name(name: &str, punctuation: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || punctuation.contains(letter))
}
