//! From key events to what the user asks for: once for each press, by the letter that the key types.

use crossbeam_channel::Sender;
use minifb::{InputCallback, Key};

pub(super) const HELP: &str = "Q quit  Space pause  M mirror  P particles  N step  S snapshot";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Action {
    Quit,
    Pause,
    Mirror,
    Particles,
    Step,
    Snapshot,
}

/// Each action's letter, and where that is on a US keyboard.
const LETTERS: [(char, Key, Action); 6] = [
    ('q', Key::Q, Action::Quit),
    (' ', Key::Space, Action::Pause),
    ('m', Key::M, Action::Mirror),
    ('p', Key::P, Action::Particles),
    ('n', Key::N, Action::Step),
    ('s', Key::S, Action::Snapshot),
];

/// Polling for keys misses a tap that starts and ends between two frames, so this is a callback. It is
/// told of a key's going down, then of its letter, and of both again while the key is held.
pub(super) struct KeyListener {
    actions: Sender<Action>,
    /// Only the key that went down last repeats.
    held: Option<Key>,
    is_repeat: bool,
}

impl KeyListener {
    pub fn new(actions: Sender<Action>) -> Self {
        Self { actions, held: None, is_repeat: false }
    }
}

impl InputCallback for KeyListener {
    fn set_key_state(&mut self, key: Key, is_down: bool) {
        if is_down {
            self.is_repeat = self.held.replace(key) == Some(key);
            if key == Key::Escape {
                let _ = self.actions.send(Action::Quit);
            }
        } else if self.held == Some(key) {
            (self.held, self.is_repeat) = (None, false);
        }
    }

    fn add_char(&mut self, code: u32) {
        let Some(typed) = char::from_u32(code).filter(|_| !self.is_repeat) else { return };
        // A layout in another script, from Greek on, has no Latin letters, so there the places count.
        let is_other_script = typed >= '\u{370}' && typed.is_alphabetic();
        let matches = |&(letter, key, _): &(char, Key, Action)| {
            letter == typed.to_ascii_lowercase() || is_other_script && self.held == Some(key)
        };
        if let Some((_, _, action)) = LETTERS.into_iter().find(matches) {
            let _ = self.actions.send(action);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each press is a place on the keyboard, what it types, and how often it repeats.
    fn actions(presses: &[(Key, char, usize)]) -> Vec<Action> {
        let (send, actions) = crossbeam_channel::unbounded();
        let mut listener = KeyListener::new(send);
        for &(key, typed, repeats) in presses {
            for _ in 0..=repeats {
                listener.set_key_state(key, true);
                listener.add_char(typed.into());
            }
            listener.set_key_state(key, false);
        }
        actions.try_iter().collect()
    }

    #[test]
    fn a_held_key_counts_once_and_each_new_press_again() {
        assert_eq!(actions(&[(Key::S, 's', 30), (Key::S, 'S', 0)]), [Action::Snapshot; 2]);
    }

    #[test]
    fn the_letter_counts_and_not_the_place_unless_the_layout_has_no_latin_letters() {
        let azerty = [(Key::Q, 'a', 0), (Key::M, ',', 0), (Key::Semicolon, 'm', 0), (Key::A, 'q', 0)];
        assert_eq!(actions(&azerty), [Action::Mirror, Action::Quit]);
        assert_eq!(
            actions(&[(Key::P, 'з', 0), (Key::Escape, '\u{1b}', 0)]),
            [Action::Particles, Action::Quit]
        );
    }
}
