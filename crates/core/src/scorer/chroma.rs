//! Reads colour straight from the frame. It varies slowly, so a few pixels stand for a whole block of samples.

use crate::image_view::{ImageView, Layout, Rows};
use crate::kernels::{LumaWeights, SAMPLE_BITS};
use crate::model::encoding::Chroma;

/// Fractional bits of a position.
const POSITION_BITS: u32 = 16;
/// The samples of a block, as steps right and down from its first. The first two lie on a diagonal.
const TAPS: [[i64; 2]; 4] = [[0, 0], [1, 1], [1, 0], [0, 1]];

/// The chroma of each 2×2 block of a patch with a grid's `ticks`, from the nearest pixels to `N` of them,
/// which is 2 or 4. `step` leads from a sample to the next on its right.
pub(super) fn sample<const N: usize>(
    image: &ImageView<'_>,
    centre: [f32; 2],
    step: [f32; 2],
    ticks: &[i16],
    out: &mut [Chroma],
) {
    let fixed = |value: f32| (value.clamp(-1e6, 1e6) * (1 << POSITION_BITS) as f32) as i64;
    let reach = -0.5 * f32::from(ticks[0]);
    let first = [centre[0] - reach * (step[0] - step[1]), centre[1] - reach * (step[1] + step[0])];
    let walk = Walk::<N> { first: first.map(|c| fixed(c + 0.5)), step: step.map(fixed), ticks, image };
    match image.layout() {
        Layout::Gray(_) => out.fill([0; 2]),
        Layout::Triples(rows, order) => walk.read_packed::<3>(rows, order, out),
        Layout::Quads(rows, order) => walk.read_packed::<4>(rows, order, out),
        Layout::Strided(pixels) => walk.read(out, |x, y| pixels.rgb(x, y), Walk::<N>::of_rgb),
        Layout::Yuyv(rows) => walk.read_chroma(out, |x, y| {
            let [_, cb, _, cr] = rows.at(x / 2, y);
            [cb, cr]
        }),
        Layout::Nv12(_, rows) => walk.read_chroma(out, |x, y| {
            let [cb, cr] = rows.at(x / 2, y / 2);
            [cb, cr]
        }),
        Layout::Planar(_, [cb, cr], [across, down]) => walk.read_chroma(out, |x, y| {
            let (x, y) = ((x >> across).min(cb.width() - 1), (y >> down).min(cb.height() - 1));
            [cb.at(x, y), cr.at(x, y)]
        }),
    }
}

/// Whether a grid over the picture's middle shows no colour, whatever the layout.
pub(crate) fn is_grey(image: &ImageView<'_>) -> bool {
    const SIDE: usize = 16;
    let [width, height] = [image.width(), image.height()].map(|side| side as f32);
    let mut blocks = [[0; 2]; SIDE * SIDE / 4];
    sample::<2>(
        image,
        [0.5 * width, 0.5 * height],
        [width.min(height) / SIDE as f32, 0.0],
        &std::array::from_fn::<_, SIDE, _>(|cell| 2 * cell as i16 + 1 - SIDE as i16),
        &mut blocks,
    );
    blocks.as_flattened().iter().all(|chroma| chroma.abs() <= 1 << SAMPLE_BITS)
}

struct Walk<'a, const N: usize> {
    first: [i64; 2],
    step: [i64; 2],
    ticks: &'a [i16],
    image: &'a ImageView<'a>,
}

impl<const N: usize> Walk<'_, N> {
    fn read_packed<const BYTES: usize>(&self, rows: Rows<'_>, order: LumaWeights, out: &mut [Chroma]) {
        let pixel = |x, y| {
            let pixel: [u8; BYTES] = rows.at(x, y);
            [pixel[0], pixel[1], pixel[2]]
        };
        self.read(out, pixel, |[first, green, third]| {
            Self::of_rgb(if order == LumaWeights::RGB {
                [first, green, third]
            } else {
                [third, green, first]
            })
        });
    }

    /// From a block's sums, by BT.601 in 256ths.
    #[inline(always)]
    fn of_rgb([red, green, blue]: [i32; 3]) -> Chroma {
        [
            Self::mean(128 * blue - 43 * red - 85 * green, 8),
            Self::mean(128 * red - 107 * green - 21 * blue, 8),
        ]
    }

    #[inline(always)]
    fn read_chroma(&self, out: &mut [Chroma], pixel: impl Fn(usize, usize) -> [u8; 2]) {
        self.read(out, pixel, |[cb, cr]| {
            [Self::mean(cb - 128 * N as i32, 0), Self::mean(cr - 128 * N as i32, 0)]
        });
    }

    /// Of a block's pixels, from their sum with `bits` fractional bits.
    #[inline(always)]
    fn mean(sum: i32, bits: u32) -> i16 {
        ((sum << SAMPLE_BITS) >> (bits + N.ilog2())) as i16
    }

    /// `convert` gets the sums of the bytes that `pixel` gives for a block.
    #[inline(always)]
    fn read<const BYTES: usize>(
        &self,
        out: &mut [Chroma],
        pixel: impl Fn(usize, usize) -> [u8; BYTES],
        convert: impl Fn([i32; BYTES]) -> Chroma,
    ) {
        let last = [self.image.width(), self.image.height()].map(|side| side as i64 - 1);
        let far = -2 * i64::from(self.ticks[0]);
        let is_inside = [[0, 0], [far, 0], [0, far], [far, far]].into_iter().all(|corner| {
            let position = self.position(corner);
            (0..2).all(|axis| (0..=last[axis]).contains(&(position[axis] >> POSITION_BITS)))
        });
        // Most patches lie within the picture, and clamping is a third of the work.
        if is_inside {
            self.sum_blocks(out, |x, y| pixel(x as usize, y as usize), convert);
        } else {
            let nearest = |at: i64, axis: usize| at.max(0).min(last[axis]) as usize;
            self.sum_blocks(out, |x, y| pixel(nearest(x, 0), nearest(y, 1)), convert);
        }
    }

    /// Of the sample that is these half steps from the first.
    #[inline(always)]
    fn position(&self, [right, down]: [i64; 2]) -> [i64; 2] {
        let [a, b] = self.step;
        [self.first[0] + ((right * a - down * b) >> 1), self.first[1] + ((right * b + down * a) >> 1)]
    }

    #[inline(always)]
    fn sum_blocks<const BYTES: usize>(
        &self,
        out: &mut [Chroma],
        pixel: impl Fn(i64, i64) -> [u8; BYTES],
        convert: impl Fn([i32; BYTES]) -> Chroma,
    ) {
        let [a, b] = self.step;
        let taps: [_; N] = std::array::from_fn(|tap| {
            let [right, down] = TAPS[tap];
            [right * a - down * b, right * b + down * a]
        });
        // Where the grid is uneven a block's samples are further apart, and these are the ones about its middle.
        let starts = || {
            self.ticks
                .as_chunks()
                .0
                .iter()
                .map(|[first, second]| i64::from((first + second) / 2 - 1 - self.ticks[0]))
        };
        for (out, down) in out.chunks_mut(self.ticks.len() / 2).zip(starts()) {
            for (out, right) in out.iter_mut().zip(starts()) {
                let block = self.position([right, down]);
                let mut sums = [0; BYTES];
                for tap in &taps {
                    let at = |axis: usize| block[axis].wrapping_add(tap[axis]) >> POSITION_BITS;
                    for (sum, &byte) in sums.iter_mut().zip(&pixel(at(0), at(1))) {
                        *sum += i32::from(byte);
                    }
                }
                *out = convert(sums);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gray_view::GrayView;

    #[test]
    fn every_layout_gives_the_same_colours_where_a_turned_patch_lies() {
        // 8×8: skin at the top left, and grey elsewhere. Its Y, Cb and Cr are 161, 105 and 156.
        let pick =
            |is_skin: bool, skin: &[u8], grey: &[u8]| if is_skin { skin.to_vec() } else { grey.to_vec() };
        let plane = |[width, height]: [usize; 2], skin: &[u8], grey: &[u8]| -> Vec<u8> {
            (0..width * height)
                .flat_map(|i| pick(i % width < width / 2 && i / width < height / 2, skin, grey))
                .collect()
        };
        let (rgb, bgr) = (plane([8, 8], &[200, 149, 120], &[9; 3]), plane([8, 8], &[120, 149, 200], &[9; 3]));
        let (rgba, bgra) =
            (plane([8, 8], &[200, 149, 120, 0], &[9; 4]), plane([8, 8], &[120, 149, 200, 0], &[9; 4]));
        let (yuyv, pairs) =
            (plane([4, 8], &[161, 105, 161, 156], &[128; 4]), plane([4, 4], &[105, 156], &[128; 2]));
        let [cb, cr] = [105, 156].map(|skin| plane([4, 4], &[skin], &[128]));
        let ([cb, cr], luma) = (
            [&cb, &cr].map(|bytes| GrayView::new(bytes, 4, 4, 4).unwrap()),
            GrayView::new(&[0; 64], 8, 8, 8).unwrap(),
        );
        for image in [
            ImageView::rgb(&rgb, 8, 8, 24),
            ImageView::bgr(&bgr, 8, 8, 24),
            ImageView::rgba(&rgba, 8, 8, 32),
            ImageView::bgra(&bgra, 8, 8, 32),
            ImageView::yuyv(&yuyv, 8, 8, 16),
            ImageView::nv12(luma, &pairs, 8),
            ImageView::planar(luma, cb, cr),
        ] {
            let mut out = [[0; 2]; 4];
            // A quarter turn clockwise, reaching past every edge: the picture's top left is the patch's bottom left.
            sample::<4>(&image.unwrap(), [3.5, 3.5], [0.0, 5.0], &[-3, -1, 1, 3], &mut out);
            assert_eq!(
                out.map(|chroma| chroma.map(|value| (value + 2) >> SAMPLE_BITS)),
                [[0, 0], [0, 0], [-23, 28], [0, 0]]
            );
        }
    }

    #[test]
    fn a_picture_is_grey_in_any_layout_until_a_part_has_colour() {
        let mut bytes: Vec<u8> = (0..3 * 40 * 30).map(|i| (i / 3) as u8).collect();
        assert!(is_grey(&GrayView::new(&bytes, 40, 30, 40).unwrap().into()));
        assert!(is_grey(&ImageView::rgb(&bytes, 40, 30, 120).unwrap()));
        bytes[..120 * 5].iter_mut().step_by(3).for_each(|red| *red ^= 32);
        assert!(!is_grey(&ImageView::rgb(&bytes, 40, 30, 120).unwrap()));
    }

    #[test]
    fn a_patch_on_or_over_any_edge_reads_the_nearest_pixels() {
        let bytes: Vec<u8> = (0..20 * 14).map(|i| (i * 37 % 251) as u8).collect();
        let plane = GrayView::new(&bytes, 20, 14, 20).unwrap();
        let image = ImageView::planar(plane, plane, plane).unwrap();
        for (place, step) in
            (0..48 * 36).flat_map(|place| [[1.0, 0.0], [0.75, -1.25]].map(|step| (place, step)))
        {
            let (centre, mut out) = ([place % 48, place / 48].map(|at| at as f32 / 2.0 - 2.0), [[0; 2]; 4]);
            sample::<4>(&image, centre, step, &[-3, -1, 1, 3], &mut out);
            for (block, chroma) in out.into_iter().enumerate() {
                let tap = |tap: usize| {
                    let [right, down] =
                        [block % 2 * 2 + tap % 2, block / 2 * 2 + tap / 2].map(|at| at as f32 - 1.5);
                    let x = centre[0] + right * step[0] - down * step[1] + 0.5;
                    let y = centre[1] + right * step[1] + down * step[0] + 0.5;
                    i16::from(plane.at((x as usize).min(19), (y as usize).min(13))) - 128
                };
                assert_eq!(chroma, [(0..4).map(tap).sum::<i16>(); 2], "{centre:?} {step:?}");
            }
        }
    }
}
