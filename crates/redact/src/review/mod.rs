//! `--review`: a short record of a run, which needs no network.

mod portraits;
mod section;

use faceswarm_log::report::OPENING;
use maud::{Markup, PreEscaped, html};

pub(crate) use self::portraits::Portraits;
pub(crate) use self::section::Section;

#[derive(Default)]
pub struct Review(Vec<Markup>);

impl Review {
    pub(crate) fn add(&mut self, section: &Section<'_>) {
        self.0.push(section.markup());
    }

    /// `summary` says who was spared where, and `failures` why inputs have no copy. `command` opens the editor.
    pub fn page(&self, summary: &[String], failures: &[String], command: &str, how_to_spare: &str) -> String {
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
            p { "A face that was never found still shows. To watch the result and correct it, run:" }
            pre { code { (command) } }
            p { "To spare a track without a browser, " (how_to_spare) "." }
            @if !summary.is_empty() { ul { @for line in summary { li { (line) } } } }
            @for failure in failures { p.warning { "Not written: " (failure) } }
            @for section in &self.0 { (section) }
        };
        page.into_string() + "\n</html>\n"
    }
}
