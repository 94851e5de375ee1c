//! The table of visits, each with its times.

use maud::{Markup, html};

use super::format::{count, duration};
use super::people::Someone;
use super::rows::Row;
use super::summary::LogSummary;

const MAX_LISTED: usize = 1000;

/// With its caption.
pub(super) fn table(summary: &LogSummary, everyone: &[Someone]) -> (String, Markup) {
    let mut visits = Vec::from_iter(
        everyone.iter().flat_map(|who| who.total.visits.iter().map(move |visit| (who, visit))),
    );
    visits.sort_by(|one, other| one.1.first.total_cmp(&other.1.first));
    let left_out = visits.len().saturating_sub(MAX_LISTED);
    let selection = (left_out > 0).then(|| {
        format!("These are the last {} of {}.", count(MAX_LISTED as u64), count(visits.len() as u64))
    });
    let caption =
        [Some("In order of arrival.".into()), selection, summary.times.explanation(summary.timeline.start)];
    let table = html! {
        div.scroll.visits tabindex="0" {
            table {
                thead { tr { @for heading in ["Who", "Arrived", "Left", "In view"] { th { (heading) } } } }
                tbody {
                    @for (who, visit) in &visits[left_out..] {
                        @let row = Row::of(who, summary);
                        tr {
                            td { i.key style=(row.style()) {} (row.name) }
                            td { (summary.times.moment(visit.first)) }
                            td { (summary.times.moment(visit.last)) }
                            td { (duration(visit.seconds)) }
                        }
                    }
                }
            }
        }
    };
    (Vec::from_iter(caption.into_iter().flatten()).join(" "), table)
}
