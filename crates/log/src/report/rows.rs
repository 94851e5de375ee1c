//! The people or tracks that the page names: the longest in view, each with a colour and perhaps a face.

use std::cmp::Reverse;

use faceswarm_sinks::overlay::track_colour;

use super::people::Someone;
use super::summary::LogSummary;

/// The most rows that the table lists, and that the charts draw.
const MAX_LISTED: usize = 500;
const MAX_DRAWN: usize = 40;

pub(super) struct Row<'a> {
    pub name: String,
    /// A `data:` address.
    pub thumbnail: Option<String>,
    pub who: &'a Someone,
}

impl Row<'_> {
    /// A style that gives an element their colour in the annotated video.
    pub fn style(&self) -> String {
        format!("color:#{:06x}", track_colour(Some(self.who.number())))
    }

    pub fn title(&self) -> String {
        format!("{} {}", if self.who.total.person.is_some() { "Person" } else { "Track" }, self.name)
    }
}

/// Longest first.
pub(super) fn listed<'a>(summary: &LogSummary, everyone: &'a [Someone]) -> Vec<Row<'a>> {
    let mut ranked: Vec<_> = everyone.iter().collect();
    ranked.sort_by_key(|who| {
        (Reverse(((who.total.seconds * 1e3).round() as u64, who.total.frames)), who.run, who.ids[0])
    });
    let list = |who: &'a Someone| {
        let run = if summary.runs > 1 { format!("{}/", who.run) } else { String::new() };
        // As in the annotated video, where both kinds of number appear.
        let mark = match who.total.person {
            Some(_) => "P",
            None if summary.has_persons => "#",
            None => "",
        };
        Row { name: format!("{run}{mark}{}", who.number()), thumbnail: None, who }
    };
    ranked.into_iter().take(MAX_LISTED).map(list).collect()
}

/// The longest of the listed rows, in the order that they came into view.
pub(super) fn drawn<'a>(listed: &'a [Row<'a>]) -> Vec<&'a Row<'a>> {
    let mut drawn: Vec<_> = listed.iter().take(MAX_DRAWN).collect();
    drawn.sort_by(|one, other| one.who.total.first.total_cmp(&other.who.total.first));
    drawn
}
