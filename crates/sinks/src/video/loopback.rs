//! A v4l2loopback device, which a video call or OBS opens as a camera.

use std::io;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use faceswarm_pictures::pixels::{Matrix, Picture, Size};
use faceswarm_sources::handoff::{self, Inlet, Outlet};
use v4l::buffer::Type;
use v4l::capability::Flags;
use v4l::format::{Colorspace, FieldOrder, Quantization};
use v4l::io::mmap::Stream;
use v4l::io::traits::OutputStream;
use v4l::video::Output;
use v4l::video::output::Parameters;
use v4l::{Device, Format, FourCC};

use super::output::VideoOutput;

const HOW_TO_MAKE_ONE: &str = "`sudo modprobe v4l2loopback video_nr=10 exclusive_caps=1` makes /dev/video10";

/// It sends what webcams send, YUYV by BT.601, since programs assume that whatever the tags say.
pub(super) struct LoopbackOutput {
    name: String,
    size: Size,
    pictures: Option<Outlet<Picture>>,
    sender: Option<JoinHandle<Result<()>>>,
}

impl LoopbackOutput {
    pub fn open(index: u32, size: Size, fps: f64) -> Result<Self> {
        let name = format!("/dev/video{index}");
        let open = || anyhow::Ok(Stream::new(&configured(&name, size, fps)?, Type::VideoOutput)?);
        let stream = open().with_context(|| format!("cannot write to {name}"))?;
        let (pictures, inlet) = handoff::channel(1);
        let sender = Some(thread::spawn(move || send_all(stream, &inlet)));
        Ok(Self { name, size, pictures: Some(pictures), sender })
    }
}

fn configured(name: &str, size: Size, fps: f64) -> Result<Device> {
    let device = Device::with_path(name).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => anyhow!("there is no such device; {HOW_TO_MAKE_ONE}"),
        io::ErrorKind::PermissionDenied => anyhow!("permission denied; join the `video` group"),
        _ => error.into(),
    })?;
    let abilities = device.query_caps()?;
    ensure!(abilities.driver == "v4l2 loopback", "it is not a v4l2loopback device; {HOW_TO_MAKE_ONE}");
    ensure!(abilities.capabilities.contains(Flags::VIDEO_OUTPUT), "another program is writing to it");

    let (width, height) = (size.width.next_multiple_of(2), size.height);
    let wanted = Format {
        field_order: FieldOrder::Progressive,
        colorspace: Colorspace::SRGB,
        quantization: Quantization::LimitedRange,
        stride: 2 * width,
        size: 2 * width * height,
        ..Format::new(width, height, FourCC::new(b"YUYV"))
    };
    let given = device.set_format(&wanted).context("it refuses the format; is another program using it?")?;
    ensure!(
        (given.width, given.height, given.fourcc) == (width, height, wanted.fourcc),
        "it takes {}x{} {} and not {width}x{height} YUYV; close the programs that hold it, or use that size",
        given.width,
        given.height,
        given.fourcc
    );
    // Some readers refuse a rate that is not whole.
    device
        .set_params(&Parameters::with_fps((fps.round() as u32).max(1)))
        .context("it refuses the frame rate")?;
    Ok(device)
}

impl VideoOutput for LoopbackOutput {
    fn write(&mut self, pixels: &[u32]) -> Result<()> {
        let Some((pictures, Ok(spare))) = self.pictures.as_ref().map(|pictures| (pictures, pictures.spare()))
        else {
            return self.finish();
        };
        let mut picture = spare.unwrap_or_default();
        picture.set_to_yuv420(pixels, self.size, Matrix::Bt601);
        pictures.send(picture);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.pictures = None;
        let sent = self.sender.take().map_or(Ok(Ok(())), JoinHandle::join);
        sent.unwrap_or_else(|_| Err(anyhow!("it failed unexpectedly")))
            .with_context(|| format!("cannot write to {}", self.name))
    }
}

/// By streaming, since after plain writes version 0.12 of the driver never takes another writer. Asking for
/// a buffer is what sends the last one, so it has a thread that can wait with the next in hand.
fn send_all(mut stream: Stream<'static>, pictures: &Inlet<Picture>) -> Result<()> {
    loop {
        let (buffer, about) = stream.next()?;
        let Ok(picture) = pictures.receive(Duration::MAX) else { return Ok(()) };
        let length = 4 * picture.width().div_ceil(2) * picture.height();
        pack_yuyv(&picture, buffer.get_mut(..length).context("its buffers are too small for a frame")?);
        (about.bytesused, about.field) = (length as u32, FieldOrder::Progressive as u32);
        pictures.recycle(picture);
    }
}

/// From 4:2:0. An odd last column is doubled.
fn pack_yuyv(picture: &Picture, packed: &mut [u8]) {
    let ([luma, cb, cr], width) = (picture.planes(), picture.width());
    let pairs = width.div_ceil(2);
    for (y, (luma, row)) in luma.chunks(width).zip(packed.chunks_mut(4 * pairs)).enumerate() {
        let chroma = cb[y / 2 * pairs..].iter().zip(&cr[y / 2 * pairs..]);
        for ((group, luma), (&cb, &cr)) in row.as_chunks_mut().0.iter_mut().zip(luma.chunks(2)).zip(chroma) {
            *group = [luma[0], cb, luma[luma.len() - 1], cr];
        }
    }
}
