//! The capture thread's end of the channel to [`Source`](crate::Source).

use anyhow::Result;

use super::frame::Frame;
use super::note::Note;
use super::reader::Gap;
use crate::handoff::{Closed, Outlet};

pub(super) enum Message {
    Frame(Frame),
    /// One frame cannot be read. The rest follow.
    Unreadable(anyhow::Error),
    /// The source is lost for now.
    Lost(Gap, Note),
    End(Result<()>),
}

pub(super) struct FrameSender {
    outlet: Outlet<Message>,
    spare: Option<Frame>,
    dropped: u64,
}

impl FrameSender {
    pub fn new(outlet: Outlet<Message>) -> Self {
        Self { outlet, spare: None, dropped: 0 }
    }

    /// A frame to fill, with the buffers of an earlier one where possible.
    pub fn blank(&mut self) -> Result<Frame, Closed> {
        match self.outlet.spare()? {
            Some(Message::Frame(frame)) => Ok(frame),
            _ => Ok(self.spare.take().unwrap_or_default()),
        }
    }

    /// Waits for room.
    pub fn queue(&mut self, mut frame: Frame) {
        frame.dropped_before = std::mem::take(&mut self.dropped);
        self.send(Message::Frame(frame));
    }

    /// Takes the place of any frames that are still waiting.
    pub fn replace(&mut self, frame: Frame) {
        let mut notices = Vec::new();
        while let Some(waiting) = self.outlet.take_back() {
            match waiting {
                Message::Frame(stale) => {
                    self.dropped += 1 + stale.dropped_before;
                    self.spare = Some(stale);
                }
                notice => notices.push(notice),
            }
        }
        notices.into_iter().for_each(|notice| self.send(notice));
        self.queue(frame);
    }

    pub fn send(&self, message: Message) {
        self.outlet.send(message);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_slow_reader_gets_every_notice_the_newest_frame_and_a_count_of_the_rest() {
        let (outlet, inlet) = crate::handoff::channel(3);
        let mut sender = FrameSender::new(outlet);
        for number in 0..5 {
            let mut frame = sender.blank().unwrap();
            frame.number = number;
            sender.replace(frame);
            if number == 1 {
                sender.send(Message::Lost(Gap::Unplugged, Note::Disconnected { name: String::new() }));
            }
        }
        assert!(matches!(inlet.receive(Duration::ZERO), Ok(Message::Lost(Gap::Unplugged, _))));
        let Ok(Message::Frame(frame)) = inlet.receive(Duration::ZERO) else { panic!("no frame") };
        assert_eq!((frame.number, frame.dropped_before), (4, 4));
        drop(inlet);
        assert!(sender.blank().is_err());
    }
}
