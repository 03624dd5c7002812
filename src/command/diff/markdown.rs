//! A report as Markdown that fits a number of bytes. It has no HTML and no table, so every host shows it alike.

use std::collections::BTreeSet;

use super::{
    layout::Layout,
    prose::{backticks_around, code_span, prose},
    report::{Finding, Report, Title, Weight},
};
use crate::{
    command::text::{Line, Stream, Style, counted, escaped},
    diff::SourceLine,
};

/// A longer sentence is cut, so that one finding cannot crowd out the others.
const LONGEST_SENTENCE: usize = 600;
/// The room that is kept for the note on what is left out.
const NOTE_BYTES: usize = 200;

/// The head of a finding, or all that stands under that head.
struct Block {
    weight: Weight,
    /// The number of its finding within its group.
    rank: usize,
    group: usize,
    is_head: bool,
    text: String,
}

pub fn page(report: &Report, layout: &Layout) -> String {
    // The verdict is made of counts and fixed words.
    let mut page = format!("### {}\n", Stream::default().line(&report.verdict).trim_end());
    page.extend(report.basis.map(|basis| format!("\n{basis}\n")));
    let titles: Vec<String> = report.groups.iter().map(|group| title(&group.title)).collect();
    let blocks = blocks(report, layout);

    let room = layout.max_bytes() - page.len();
    let whole: usize = titles.iter().map(String::len).chain(blocks.iter().map(|block| block.text.len())).sum();
    let kept = kept(&blocks, &titles, if whole <= room { room } else { room.saturating_sub(NOTE_BYTES) });
    let mut last_group = None;
    for block in kept.iter().filter_map(|position| blocks.get(*position)) {
        if last_group.replace(block.group) != Some(block.group) {
            page.extend(titles.get(block.group).map(String::as_str));
        }
        page += &block.text;
    }
    let dropped: Vec<&Block> = blocks.iter().zip(0..).filter(|(_, at)| !kept.contains(at)).map(|(it, _)| it).collect();
    if !dropped.is_empty() {
        page += &note_on(&dropped, layout);
    }
    page
}

fn title(title: &Title) -> String {
    match title {
        Title::Topic(topic) => format!("\n#### {topic}\n\n"),
        Title::Stacks(stacks) => format!("\n#### Changes in {}\n\n", sentence(stacks)),
        Title::None => "\n#### Notes\n\n".to_owned(),
    }
}

fn blocks(report: &Report, layout: &Layout) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (group, findings) in report.groups.iter().map(|group| &group.findings).enumerate() {
        for (rank, finding) in findings.iter().enumerate() {
            let place = finding.source.iter().map(|source| format!(" · {}", place(source, layout)));
            let text = format!("- {}{}\n", sentence(&finding.head), place.collect::<String>());
            blocks.push(Block { weight: finding.weight, rank, group, is_head: true, text });
            let weight = if finding.weight < Weight::Advice { Weight::Advice } else { Weight::Detail };
            let body = Block { weight, rank, group, is_head: false, text: body(finding) };
            blocks.extend((!body.text.is_empty()).then_some(body));
        }
    }
    blocks
}

/// The positions of the blocks that fit. The groups take turns, so that a hundred tables do not crowd out one opening,
/// and once a block is left out, no lighter block is kept.
fn kept(blocks: &[Block], titles: &[String], mut room: usize) -> BTreeSet<usize> {
    let mut by_weight: Vec<(usize, &Block)> = blocks.iter().enumerate().collect();
    by_weight.sort_by_key(|(_, block)| (block.weight, block.rank));
    let (mut kept, mut opened) = (BTreeSet::new(), BTreeSet::new());
    let mut lightest = Weight::Detail;
    for (position, block) in by_weight {
        let title = titles.get(block.group).filter(|_| !opened.contains(&block.group));
        match room.checked_sub(block.text.len() + title.map_or(0, String::len)) {
            _ if block.weight > lightest => break,
            Some(left) => {
                room = left;
                kept.insert(position);
                opened.insert(block.group);
            }
            // A body that is too large does not make the heads of lighter findings go.
            None if !block.is_head => {}
            None => lightest = block.weight,
        }
    }
    kept
}

fn note_on(dropped: &[&Block], layout: &Layout) -> String {
    let heads = dropped.iter().filter(|block| block.is_head);
    let (all, grave) = (heads.clone().count(), heads.filter(|block| block.weight <= Weight::Grave).count());
    let what = match (all, grave) {
        (0, _) => format!("the details of {}", counted(dropped.len(), "finding")),
        (_, 0) => format!("{} and some details", counted(all, "lesser finding")),
        _ => format!("{}, **{grave} of them grave**, and some details", counted(all, "finding")),
    };
    format!("\nTo fit {} bytes, this leaves out {what}. The text report has everything.\n", layout.max_bytes())
}

fn sentence(line: &Line) -> String {
    if line.width() <= LONGEST_SENTENCE { prose(line) } else { prose(&line.start(LONGEST_SENTENCE)) + "…" }
}

fn body(finding: &Finding) -> String {
    let mut body: String = finding.notes.iter().map(|note| format!("  - {}\n", sentence(note))).collect();
    if !finding.details.is_empty() {
        let lines: String = finding.details.iter().map(|line| format!("  {}", fenced(line))).collect();
        let fence = backticks_around(&lines, 3);
        body += &format!("  {fence}diff\n{lines}  {fence}\n");
    }
    body
}

/// A host colours a line of a `diff` fence by its first column, which only the sign of an old or a new line may have.
fn fenced(line: &Line) -> String {
    let text = Stream::default().line(line);
    let first = line.spans().iter().find(|(_, text)| !text.trim().is_empty());
    match first {
        Some((Style::Old | Style::New, _)) if text.trim_start().starts_with(['-', '+']) => text.trim_start().to_owned(),
        _ if text.starts_with(' ') => text,
        _ => format!(" {text}"),
    }
}

fn place(SourceLine { file, line }: &SourceLine, layout: &Layout) -> String {
    let text = code_span(&escaped(&format!("{file:.255}:{line}"), &[]));
    // A file outside the working folder is not under the prefix.
    let is_inside = !file.starts_with('/') && file.split('/').all(|part| part != "..");
    match layout.source_url.as_ref().filter(|_| is_inside) {
        Some(prefix) => {
            let prefix = percent_encoded(prefix.trim_end_matches('/'), ":%");
            format!("[{text}]({prefix}/{}#L{line})", percent_encoded(file, ""))
        }
        None => text,
    }
}

fn percent_encoded(text: &str, also_kept: &str) -> String {
    let is_kept =
        |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) || also_kept.as_bytes().contains(&byte);
    text.bytes().map(|byte| if is_kept(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }).collect()
}
