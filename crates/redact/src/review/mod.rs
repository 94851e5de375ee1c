//! `--review`: one page, which needs no network, on which to check a result before it is published.

mod notes;
mod section;

use std::path::Path;

use faceswarm_log::report::OPENING;
use maud::{Markup, PreEscaped, html};

pub(crate) use self::notes::Notes;
pub(crate) use self::section::Section;
use crate::keep::how_to_spare;

pub struct Review {
    correction: String,
    sections: Vec<Markup>,
    failures: Vec<String>,
}

impl Review {
    /// `log` is the one that has the page's track numbers.
    pub fn new(log: Option<&Path>) -> Self {
        Self { correction: how_to_spare(log), sections: Vec::new(), failures: Vec::new() }
    }

    pub(crate) fn add(&mut self, mut section: Section<'_>) {
        section.notes.finish();
        self.sections.push(section.markup());
    }

    /// Notes an input that has no copy.
    pub fn add_failure(&mut self, words: String) {
        self.failures.push(words);
    }

    /// `summary` says who was spared where.
    pub fn page(&self, summary: &[String]) -> String {
        let page = html! {
            (PreEscaped(OPENING))
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
            meta name="robots" content="noindex";
            title { "Redaction review · faceswarm" }
            style { (PreEscaped(include_str!("style.css"))) }
            h1 { "Redaction review" }
            p.warning {
                strong { "This page shows the faces that were hidden." }
                " Do not publish it or send it with the result, and delete it when you are done."
            }
            p {
                "A face that was never found has no track, so watch the result as well. To cover more, add "
                code { "--hide X,Y,W,H@START-END" } ". To spare a track, " (self.correction) "."
            }
            @if !summary.is_empty() { ul { @for line in summary { li { (line) } } } }
            @for failure in &self.failures { p.warning { "Not written: " (failure) } }
            @for section in &self.sections { (section) }
        };
        page.into_string() + "\n</html>\n"
    }
}
