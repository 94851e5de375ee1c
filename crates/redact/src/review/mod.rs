//! `--review`: one page, which needs no network, on which to check a result before it is published.

mod notes;
mod section;

use faceswarm_log::report::OPENING;
use maud::{Markup, PreEscaped, html};

pub(crate) use self::notes::Notes;
pub(crate) use self::section::Section;

#[derive(Default)]
pub struct Review {
    sections: Vec<Markup>,
    failures: Vec<String>,
}

impl Review {
    pub(crate) fn add(&mut self, mut section: Section<'_>) {
        section.notes.finish();
        self.sections.push(section.markup());
    }

    /// Notes an input that has no copy.
    pub fn add_failure(&mut self, words: String) {
        self.failures.push(words);
    }

    pub fn page(&self) -> String {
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
                "A face that was never found has no track, so watch the result as well. To correct it, run the command "
                "again with " code { "--replay LOG" } ", and " code { "--hide X,Y,W,H@START-END" } " to cover more or "
                code { "--keep-id N" } " to spare a track."
            }
            @for failure in &self.failures { p.warning { "Not written: " (failure) } }
            @for section in &self.sections { (section) }
        };
        page.into_string() + "\n</html>\n"
    }
}
