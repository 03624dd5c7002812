//! A line of spans. A span says what its text means, and `Stream` picks the colour.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    /// A name or a heading.
    Strong,
    /// A detail that the reader can skip.
    Aside,
    /// A value that goes away.
    Old,
    /// A value that comes, or that an expression gives.
    New,
    /// A failure or a loss.
    Danger,
    /// A warning, or something unknown.
    Caution,
    Good,
}

#[derive(Clone, Default)]
pub struct Line(Vec<(Style, String)>);

impl Line {
    pub fn of(style: Style, text: impl Into<String>) -> Self {
        Self::default().with(style, text)
    }

    pub fn spans(&self) -> &[(Style, String)] {
        &self.0
    }

    pub fn indented(columns: usize) -> Self {
        Self::default().with(Style::Plain, " ".repeat(columns))
    }

    pub fn with(mut self, style: Style, text: impl Into<String>) -> Self {
        let text = text.into();
        match self.0.last_mut() {
            Some((last_style, last_text)) if *last_style == style => last_text.push_str(&text),
            _ if text.is_empty() => {}
            _ => self.0.push((style, text)),
        }
        self
    }

    pub fn followed_by(self, other: Self) -> Self {
        other.0.into_iter().fold(self, |line, (style, text)| line.with(style, text))
    }

    pub fn padded_to(self, columns: usize) -> Self {
        let padding = columns.saturating_sub(self.width());
        self.with(Style::Plain, " ".repeat(padding))
    }

    /// The line's first characters, in their styles.
    pub fn start(&self, columns: usize) -> Self {
        let mut start = Self::default();
        for (style, text) in &self.0 {
            let room = columns - start.width();
            start = start.with(*style, text.chars().take(room).collect::<String>());
        }
        start
    }

    /// Counts characters and not columns: a wide character spoils only the alignment of its own line.
    pub fn width(&self) -> usize {
        self.0.iter().map(|(_, text)| text.chars().count()).sum()
    }
}
