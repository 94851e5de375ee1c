//! Noticing an unplugged camera where the driver never does. On macOS, nokhwa waits for ever for its
//! next frame, so the camera gets a thread of its own that can be left behind.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use super::device::Grabber;
use crate::frame::Frame;

pub(super) struct Watchdog {
    /// `None` once the camera is gone.
    requests: Option<Sender<Frame>>,
    replies: Receiver<(Frame, Result<()>)>,
    check_every: Duration,
    is_connected: Box<dyn Fn() -> bool>,
}

impl Watchdog {
    /// `is_connected` is asked each time that `check_every` passes without a frame.
    pub fn start<G: Grabber>(
        open: impl FnOnce() -> Result<G> + Send + 'static,
        check_every: Duration,
        is_connected: impl Fn() -> bool + 'static,
    ) -> Result<Self> {
        let ((requests, asked), (reply, replies), (report, opened)) = (bounded(1), bounded(1), bounded(1));
        thread::spawn(move || match open() {
            Err(error) => drop(report.send(Err(error))),
            Ok(mut camera) => {
                let _ = report.send(Ok(()));
                for mut frame in asked {
                    let grabbed = camera.grab(&mut frame);
                    let _ = reply.send((frame, grabbed));
                }
            }
        });
        opened.recv().context("its driver failed")??;
        Ok(Self { requests: Some(requests), replies, check_every, is_connected: Box::new(is_connected) })
    }
}

impl Grabber for Watchdog {
    fn grab(&mut self, frame: &mut Frame) -> Result<()> {
        const GONE: &str = "it is no longer connected";
        let requests = self.requests.take().context(GONE)?;
        let _ = requests.send(std::mem::take(frame));
        loop {
            match self.replies.recv_timeout(self.check_every) {
                Ok((filled, grabbed)) => {
                    (*frame, self.requests) = (filled, Some(requests));
                    return grabbed;
                }
                Err(error) => ensure!(error == RecvTimeoutError::Timeout && (self.is_connected)(), GONE),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;

    use super::*;

    /// Gives the frames that it is sent, and like nokhwa's waits for ever without them.
    struct Driver(Receiver<u64>);

    impl Grabber for Driver {
        fn grab(&mut self, frame: &mut Frame) -> Result<()> {
            frame.number = self.0.recv()?;
            Ok(())
        }
    }

    #[test]
    fn a_silent_camera_is_waited_for_while_it_is_listed_and_given_up_when_it_is_not() {
        let ((send, frames), is_unplugged) = (bounded(1), Rc::new(Cell::new(false)));
        let (unplugged, late_frame) = (is_unplugged.clone(), Cell::new(Some(7)));
        let is_connected = move || {
            late_frame.take().inspect(|&number| send.send(number).unwrap());
            !unplugged.get()
        };
        let mut camera =
            Watchdog::start(|| Ok(Driver(frames)), Duration::from_millis(5), is_connected).unwrap();
        let mut frame = Frame::default();
        camera.grab(&mut frame).unwrap();
        assert_eq!(frame.number, 7);
        is_unplugged.set(true);
        for _ in 0..2 {
            assert_eq!(camera.grab(&mut frame).unwrap_err().to_string(), "it is no longer connected");
        }
    }
}
