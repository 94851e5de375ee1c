//! Which frames of a track show a person who is to be kept. A track may pass from one person to another
//! where it is interrupted, so each unbroken part has to earn its own verdict.

use std::ops::RangeInclusive;

/// Below this share of the threshold, a face is taken for someone else's.
const STRANGER: f32 = 0.5;
/// A part that cannot be judged is spared between two that are, if it has no more frames than this.
const LONGEST_BRIDGE: u64 = 50;

/// A few frames of one track, in which it was detected.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Segment {
    pub frames: RangeInclusive<u64>,
    /// The most alike portrait and its similarity, if the face could be known at all.
    pub likeness: Option<(usize, f32)>,
    /// Whether it is surely the same face as the segment before.
    pub continues: bool,
}

/// Segments of one face.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Part {
    pub frames: RangeInclusive<u64>,
    pub portrait: usize,
    pub similarity: f32,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Kept,
    /// Somewhat alike, but not enough.
    Unsure,
    Unknown,
    Stranger,
}

pub(super) fn parts(segments: &[Segment], threshold: f32) -> Vec<Part> {
    let mut parts = Vec::new();
    for unbroken in segments.chunk_by(|_, next| next.continues) {
        let strangers = strangers(unbroken, threshold);
        // The change of person may lie anywhere in the segment beside a stranger's.
        let is_tainted =
            |&at: &usize| strangers[at.saturating_sub(1)..strangers.len().min(at + 2)].contains(&true);
        let places: Vec<_> = (0..unbroken.len()).collect();
        for run in places.chunk_by(|one, next| is_tainted(one) == is_tainted(next)) {
            let mut part = judge(&unbroken[run[0]..][..run.len()], threshold);
            part.verdict = if is_tainted(&run[0]) { Verdict::Stranger } else { part.verdict };
            parts.push(part);
        }
    }
    parts
}

/// Which segments are someone else's. One alone between two that are alike is a poor view, since an
/// unbroken track does not pass to another person and back in a moment.
fn strangers(unbroken: &[Segment], threshold: f32) -> Vec<bool> {
    let is_unlike = |segment: &Segment| Some(segment.likeness?.1 < STRANGER * threshold);
    let is_stranger = |at: usize| {
        is_unlike(&unbroken[at]) == Some(true) && {
            let before = unbroken[..at].iter().rev().find_map(is_unlike);
            [before, unbroken[at + 1..].iter().find_map(is_unlike)] != [Some(false); 2]
        }
    };
    (0..unbroken.len()).map(is_stranger).collect()
}

fn judge(segments: &[Segment], threshold: f32) -> Part {
    let known = || segments.iter().filter_map(|segment| segment.likeness);
    let similarity = known().map(|(_, like)| like).sum::<f32>() / known().count().max(1) as f32;
    let best = known().max_by(|one, other| one.1.total_cmp(&other.1));
    let verdict = match best {
        None => Verdict::Unknown,
        Some(_) if similarity >= threshold => Verdict::Kept,
        Some(_) => Verdict::Unsure,
    };
    let frames = *segments[0].frames.start()..=*segments[segments.len() - 1].frames.end();
    Part { frames, portrait: best.map_or(0, |(portrait, _)| portrait), similarity, verdict }
}

/// Nobody is in two places, so of two faces in view together that pass for one person, the less alike is doubted.
pub(super) fn doubt_doubles<'a>(parts: impl Iterator<Item = &'a mut Part>) {
    let mut kept: Vec<_> = parts.filter(|part| part.verdict == Verdict::Kept).collect();
    kept.sort_by(|one, other| other.similarity.total_cmp(&one.similarity));
    for at in 1..kept.len() {
        let (surer, [part, ..]) = kept.split_at_mut(at) else { continue };
        let shared = |other: &&mut Part| {
            (part.frames.end().min(other.frames.end()) + 1)
                .saturating_sub(*part.frames.start().max(other.frames.start()))
        };
        let rivals =
            surer.iter().filter(|other| other.portrait == part.portrait && other.verdict == Verdict::Kept);
        if 2 * rivals.map(shared).sum::<u64>() > part.frames.end() - part.frames.start() {
            part.verdict = Verdict::Unsure;
        }
    }
}

/// The frames to spare. They take in where the track was only followed, unless that leads to another face.
pub(super) fn spared_frames(parts: &[Part]) -> Vec<RangeInclusive<u64>> {
    let (mut spared, mut is_joined) = (Vec::<RangeInclusive<u64>>::new(), false);
    for (at, part) in parts.iter().enumerate() {
        if part.verdict != Verdict::Kept {
            let reach = spared.last().map_or(0, |last| last.end() + LONGEST_BRIDGE);
            is_joined &= part.verdict != Verdict::Stranger && *part.frames.end() <= reach;
            continue;
        }
        let start = match spared.pop_if(|_| is_joined) {
            Some(last) => *last.start(),
            None if at == 0 => 0,
            None => *part.frames.start(),
        };
        spared.push(start..=if at + 1 == parts.len() { u64::MAX } else { *part.frames.end() });
        is_joined = true;
    }
    spared
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten frames for each letter: the kept person, one who is a little alike, a stranger, or unknown. A bar is a break.
    fn spared(track: &str) -> Vec<RangeInclusive<u64>> {
        let letters = track.split('|').flat_map(|unbroken| unbroken.chars().enumerate());
        let segment = |(number, (at, letter)): (u64, (usize, char))| {
            let likeness = [('K', 0.7), ('u', 0.3), ('S', 0.0)].into_iter().find(|(kind, _)| *kind == letter);
            Segment {
                frames: 10 * number..=10 * number + 9,
                likeness: likeness.map(|(_, like)| (0, like)),
                continues: at > 0,
            }
        };
        spared_frames(&parts(&(0..).zip(letters).map(segment).collect::<Vec<_>>(), 0.4))
    }

    #[test]
    fn a_kept_person_stays_spared_while_turned_away() {
        assert_eq!(spared("?KKu??K|?|KKSKK"), [0..=u64::MAX]);
    }

    #[test]
    fn a_track_that_passes_to_someone_else_is_hidden_from_before_the_change() {
        assert_eq!(spared("KKKKSSS"), [0..=29]);
        assert_eq!(spared("KKSSKK"), [0..=9, 50..=u64::MAX]);
        assert_eq!(spared("KK|??"), [0..=19]);
        assert_eq!(spared("KK|S|KK"), [0..=19, 30..=u64::MAX]);
        assert_eq!(spared("K|??????|K"), [0..=9, 70..=u64::MAX]);
    }

    #[test]
    fn one_lucky_likeness_spares_nobody() {
        assert_eq!(spared("uuuuKuuuu"), []);
    }

    #[test]
    fn of_two_who_pass_for_one_person_only_the_more_alike_is_kept() {
        let part = |frames, similarity| Part { frames, portrait: 0, similarity, verdict: Verdict::Kept };
        let mut parts = [part(10..=50, 0.45), part(0..=99, 0.8), part(98..=200, 0.6)];
        doubt_doubles(parts.iter_mut());
        assert_eq!(parts.map(|part| part.verdict), [Verdict::Unsure, Verdict::Kept, Verdict::Kept]);
    }
}
