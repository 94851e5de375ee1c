//! Which frames of a track show a person who is to be kept. A track may pass from one person to another,
//! so each stretch of it has to earn its own verdict.

use std::ops::RangeInclusive;

/// Frames in which a face cannot be judged are spared between two clear matches, up to this many.
const LONGEST_BRIDGE: u64 = 50;

#[derive(Debug, Clone, Copy)]
pub(super) struct Likeness {
    pub portrait: usize,
    pub similarity: f32,
}

/// A few frames of one track, in which it was detected.
#[derive(Debug)]
pub(super) struct Segment {
    pub frames: RangeInclusive<u64>,
    /// The most alike portrait, for each frame that was tried and in which the face could be known.
    pub samples: Vec<Likeness>,
    /// Whether nothing interrupted the track since the segment before.
    pub continues: bool,
}

/// Frames of one track that are spared.
#[derive(Debug)]
pub(super) struct Stretch {
    pub track: u64,
    pub frames: RangeInclusive<u64>,
    /// The same, with the frames at the track's ends in which it was only followed.
    reach: RangeInclusive<u64>,
    pub likeness: Likeness,
}

pub(super) struct Rules {
    pub threshold: f32,
    pub clear_threshold: f32,
    /// For each portrait, a number that those of one person share.
    pub persons: Vec<usize>,
}

#[derive(PartialEq)]
enum Verdict {
    Clear {
        person: usize,
    },
    /// It reaches the threshold, but not the clear one.
    Near,
    Unknown,
    Stranger,
}

/// The portrait of the best sample, and the mean similarity.
pub(super) fn likeness(segments: &[Segment]) -> Option<Likeness> {
    let samples = || segments.iter().flat_map(|segment| &segment.samples);
    let best = samples().max_by(|one, other| one.similarity.total_cmp(&other.similarity))?;
    let similarity = samples().map(|sample| sample.similarity).sum::<f32>() / samples().count() as f32;
    Some(Likeness { similarity, ..*best })
}

impl Rules {
    /// `seen` runs from the track's first frame to its last.
    pub fn stretches(&self, track: u64, segments: &[Segment], seen: &RangeInclusive<u64>) -> Vec<Stretch> {
        let is_clear = |at: &usize| matches!(self.judge(&segments[*at]), Verdict::Clear { .. });
        let clear: Vec<_> = (0..segments.len()).filter(is_clear).collect();
        let stretch = |run: &[usize]| {
            // Where a track goes on unbroken and is no longer spared, the change of person may lie in the last clear segment.
            let is_joined =
                |at: usize| usize::from(segments.get(at).is_some_and(|segment| segment.continues));
            let inner = run.get(is_joined(run[0])..run.len() - is_joined(run[run.len() - 1] + 1))?;
            let (first, last) = (*inner.first()?, *inner.last()?);
            let likeness =
                likeness(&segments[first..=last]).filter(|it| it.similarity >= self.clear_threshold)?;
            let (start, end) = (*segments[first].frames.start(), *segments[last].frames.end());
            let reach = if first == 0 { *seen.start() } else { start }..=if last + 1 == segments.len() {
                *seen.end()
            } else {
                end
            };
            Some(Stretch { track, frames: start..=end, reach, likeness })
        };
        clear.chunk_by(|&from, &to| self.is_bridged(&segments[from..=to])).filter_map(stretch).collect()
    }

    /// Nobody is in two places, so of two faces in view together that pass for one person, only the more
    /// alike is spared. What is left takes in the frames in which it was only followed, as far as they are free.
    pub fn one_place_each(&self, mut stretches: Vec<Stretch>) -> Vec<Stretch> {
        let are_rivals = |one: &Stretch, other: &Stretch| {
            self.persons[one.likeness.portrait] == self.persons[other.likeness.portrait]
        };
        stretches.sort_by(|one, other| other.likeness.similarity.total_cmp(&one.likeness.similarity));
        let mut kept = Vec::<Stretch>::new();
        for stretch in stretches {
            let overlaps = |surer: &Stretch| {
                surer.frames.start() <= stretch.frames.end() && stretch.frames.start() <= surer.frames.end()
            };
            if !kept.iter().any(|surer| overlaps(surer) && are_rivals(surer, &stretch)) {
                kept.push(stretch);
            }
        }
        for at in 0..kept.len() {
            let (own, (mut start, mut end)) = (&kept[at], kept[at].reach.clone().into_inner());
            for Stretch { frames: taken, .. } in kept.iter().filter(|other| are_rivals(own, other)) {
                if taken.end() < own.frames.start() {
                    start = start.max(taken.end() + 1);
                } else if taken.start() > own.frames.end() {
                    end = end.min(taken.start() - 1);
                }
            }
            kept[at].frames = start..=end;
        }
        kept
    }

    fn judge(&self, segment: &Segment) -> Verdict {
        match likeness(std::slice::from_ref(segment)) {
            None => Verdict::Unknown,
            // A mean would let the kept person's frames carry those of someone who takes their place.
            Some(_) if segment.samples.iter().any(|it| it.similarity < self.threshold) => Verdict::Stranger,
            Some(mean) if mean.similarity < self.clear_threshold => Verdict::Near,
            Some(mean) => Verdict::Clear { person: self.persons[mean.portrait] },
        }
    }

    /// Whether what lies between two clear segments, the first and the last of these, is spared with them.
    fn is_bridged(&self, span: &[Segment]) -> bool {
        let [from, between @ .., to] = span else { return true };
        let is_unbroken = span[1..].iter().all(|segment| segment.continues);
        let is_poor_view = |segment: &Segment| {
            let verdict = self.judge(segment);
            verdict == Verdict::Unknown || verdict == Verdict::Near && is_unbroken
        };
        let is_short = *to.frames.start() <= from.frames.end() + LONGEST_BRIDGE + 1;
        is_short && self.judge(from) == self.judge(to) && between.iter().all(is_poor_view)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules() -> Rules {
        Rules { threshold: 0.4, clear_threshold: 0.5, persons: vec![0, 0, 2] }
    }

    /// Ten frames for each letter: the kept person, a near match, a stranger who is a little alike, the kept
    /// person with a frame of that stranger, or unknown. A bar is a break.
    fn spared(track: &str) -> Vec<RangeInclusive<u64>> {
        let letters = track.split('|').flat_map(|unbroken| unbroken.chars().enumerate());
        let segment = |(number, (at, letter)): (u64, (usize, char))| {
            let similarities: &[f32] = match letter {
                'K' => &[0.7],
                'n' => &[0.42],
                'S' => &[0.3],
                'M' => &[0.9, 0.9, 0.3],
                _ => &[],
            };
            let samples =
                similarities.iter().map(|&similarity| Likeness { portrait: 0, similarity }).collect();
            Segment { frames: 10 * number..=10 * number + 9, samples, continues: at > 0 }
        };
        let segments: Vec<_> = (0..).zip(letters).map(segment).collect();
        rules().stretches(1, &segments, &(0..=999)).into_iter().map(|stretch| stretch.reach).collect()
    }

    #[test]
    fn a_kept_person_stays_spared_while_turned_away() {
        assert_eq!(spared("KKn??K|?|KK"), [0..=999]);
    }

    #[test]
    fn a_track_that_passes_to_someone_else_is_hidden_from_before_the_change() {
        for (track, frames) in [
            ("KKKKKKKKS", &[0..=69][..]),
            ("KKKKKKKKn", &[0..=69]),
            ("KKKKKKKK?", &[0..=69]),
            ("KKKKKKKKM", &[0..=69]),
            ("KKSKK", &[0..=9, 40..=999]),
            ("KKnnnnnnKK", &[0..=9, 90..=999]),
            ("KK|??", &[0..=19]),
            ("KK|S|KK", &[0..=19, 30..=999]),
            ("KK|n|KK", &[0..=19, 30..=999]),
            ("K|??????|K", &[0..=9, 70..=999]),
        ] {
            assert_eq!(spared(track), frames, "{track}");
        }
    }

    #[test]
    fn a_near_match_is_not_spared_by_a_few_lucky_views() {
        for track in ["n", "nnnnKnnnn", "nKnnnnKnnnnKnnnnKnnnnKn"] {
            assert_eq!(spared(track), [], "{track}");
        }
    }

    #[test]
    fn a_person_is_spared_in_one_place_at_a_time_whichever_photo_names_them() {
        let stretch = |(track, frames, portrait, similarity)| Stretch {
            track,
            frames,
            reach: 0..=300,
            likeness: Likeness { portrait, similarity },
        };
        let all = [(1, 99..=120, 1, 0.6), (2, 5..=99, 0, 0.8), (3, 150..=200, 1, 0.55), (4, 9..=50, 2, 0.5)];
        let kept = rules().one_place_each(all.map(stretch).into());
        let kept: Vec<_> = kept.into_iter().map(|stretch| (stretch.track, stretch.frames)).collect();
        assert_eq!(kept, [(2, 0..=149), (3, 150..=300), (4, 0..=300)]);
    }
}
