//! The people or tracks that the page names: the longest in view, each with a colour and perhaps a face.

use std::cmp::Reverse;

use faceswarm_sinks::overlay::track_colour;

use super::people::Someone;
use super::summary::LogSummary;

/// The most rows that the table lists, and that the charts draw.
const MAX_LISTED: usize = 500;
const MAX_DRAWN: usize = 40;
const LONGEST_LABEL: usize = 9;

pub(super) struct Row<'a> {
    pub name: String,
    /// A `data:` address.
    pub thumbnail: Option<String>,
    pub who: &'a Someone,
}

impl<'a> Row<'a> {
    pub fn of(who: &'a Someone, summary: &LogSummary) -> Self {
        let run = if summary.runs.numberings > 1 { format!("{}/", who.run) } else { String::new() };
        // As in the annotated video, where both kinds of number appear.
        let name = match (&who.total.name, who.total.person) {
            (Some(name), _) => format!("{run}{name}"),
            (None, Some(person)) => format!("{run}P{person}"),
            (None, None) => format!("{run}{}{}", if summary.has_persons { "#" } else { "" }, who.number()),
        };
        Self { name, thumbnail: None, who }
    }

    /// A style that gives an element their colour in the annotated video.
    pub fn style(&self) -> String {
        format!("color:#{:06x}", track_colour(Some(self.who.number())))
    }

    pub fn title(&self) -> String {
        match (&self.who.total.name, self.who.total.person) {
            (Some(_), _) => self.name.clone(),
            (None, Some(_)) => format!("Person {}", self.name),
            (None, None) => format!("Track {}", self.name),
        }
    }

    /// What there is room for beside a chart.
    pub fn short_name(&self) -> String {
        match self.who.total.name.is_some() && self.name.chars().count() > LONGEST_LABEL {
            true => format!("{:.1$}…", self.name, LONGEST_LABEL - 1),
            false => self.name.clone(),
        }
    }
}

/// Longest first.
pub(super) fn listed<'a>(summary: &LogSummary, everyone: &'a [Someone]) -> Vec<Row<'a>> {
    let mut ranked: Vec<_> = everyone.iter().collect();
    ranked.sort_by_key(|who| {
        (Reverse(((who.total.seconds * 1e3).round() as u64, who.total.frames)), who.run, who.ids[0])
    });
    ranked.into_iter().take(MAX_LISTED).map(|who| Row::of(who, summary)).collect()
}

/// The longest of the listed rows, in the order that they came into view.
pub(super) fn drawn<'a>(listed: &'a [Row<'a>]) -> Vec<&'a Row<'a>> {
    let mut drawn: Vec<_> = listed.iter().take(MAX_DRAWN).collect();
    drawn.sort_by(|one, other| one.who.total.first.total_cmp(&other.who.total.first));
    drawn
}
