//! Reads colour straight from the frame. It varies slowly, so a few pixels stand for a whole block of samples.

use crate::image_view::{ImageView, Layout, Rows};
use crate::kernels::{LumaWeights, SAMPLE_BITS};
use crate::model::encoding::Chroma;

/// Fractional bits of a position.
const POSITION_BITS: u32 = 16;
/// The samples of a block, as steps right and down from its first. The first two lie on a diagonal.
const TAPS: [[i64; 2]; 4] = [[0, 0], [1, 1], [1, 0], [0, 1]];

/// The chroma of each 2×2 block of a patch of `side` by `side` samples, from the nearest pixels to `N` of them,
/// which is 2 or 4. `step` leads from a sample to the next on its right.
pub(super) fn sample<const N: usize>(
    image: &ImageView<'_>,
    centre: [f32; 2],
    step: [f32; 2],
    side: usize,
    out: &mut [Chroma],
) {
    let fixed = |value: f32| (value.clamp(-1e6, 1e6) * (1 << POSITION_BITS) as f32) as i64;
    let reach = 0.5 * (side - 1) as f32;
    let first = [centre[0] - reach * (step[0] - step[1]), centre[1] - reach * (step[1] + step[0])];
    let walk =
        Walk::<N> { first: first.map(|c| fixed(c + 0.5)), step: step.map(fixed), blocks: side / 2, image };
    let centred = |cb: u8, cr: u8| [i32::from(cb) - 128, i32::from(cr) - 128];
    match image.layout() {
        Layout::Gray(_) => out.fill([0; 2]),
        Layout::Triples(rows, order) => walk.read_packed::<3>(rows, order, out),
        Layout::Quads(rows, order) => walk.read_packed::<4>(rows, order, out),
        Layout::Strided(pixels) => walk.read(out, 8, |x, y| of_rgb(pixels.rgb(x, y).map(i32::from))),
        Layout::Yuyv(rows) => walk.read(out, 0, |x, y| {
            let [_, cb, _, cr] = rows.at(x / 2, y);
            centred(cb, cr)
        }),
        Layout::Nv12(_, rows) => walk.read(out, 0, |x, y| {
            let [cb, cr] = rows.at(x / 2, y / 2);
            centred(cb, cr)
        }),
        Layout::Planar(_, [cb, cr], [across, down]) => walk.read(out, 0, |x, y| {
            let (x, y) = ((x >> across).min(cb.width() - 1), (y >> down).min(cb.height() - 1));
            centred(cb.at(x, y), cr.at(x, y))
        }),
    }
}

/// Cb and Cr by BT.601, in 256ths.
#[inline(always)]
fn of_rgb([red, green, blue]: [i32; 3]) -> [i32; 2] {
    [128 * blue - 43 * red - 85 * green, 128 * red - 107 * green - 21 * blue]
}

struct Walk<'a, const N: usize> {
    first: [i64; 2],
    step: [i64; 2],
    blocks: usize,
    image: &'a ImageView<'a>,
}

impl<const N: usize> Walk<'_, N> {
    fn read_packed<const BYTES: usize>(&self, rows: Rows<'_>, order: LumaWeights, out: &mut [Chroma]) {
        self.read(out, 8, |x, y| {
            let pixel: [u8; BYTES] = rows.at(x, y);
            let [first, green, third] = [pixel[0], pixel[1], pixel[2]].map(i32::from);
            let (red, blue) = if order == LumaWeights::RGB { (first, third) } else { (third, first) };
            of_rgb([red, green, blue])
        });
    }

    /// `pixel` gives Cb and Cr with `bits` fractional bits.
    #[inline(always)]
    fn read(&self, out: &mut [Chroma], bits: u32, pixel: impl Fn(usize, usize) -> [i32; 2]) {
        let ([a, b], last) =
            (self.step, [self.image.width(), self.image.height()].map(|side| side as i64 - 1));
        let offset = |[right, down]: [i64; 2]| [right * a - down * b, right * b + down * a];
        let taps: [_; N] = std::array::from_fn(|tap| offset(TAPS[tap]));
        for (out, row) in out.chunks_mut(self.blocks).zip(0..) {
            let mut block = [0, 1].map(|axis| self.first[axis] + offset([0, 2 * row])[axis]);
            for out in out {
                let mut sums = [0; 2];
                for tap in taps {
                    let nearest = |axis: usize| {
                        (block[axis].wrapping_add(tap[axis]) >> POSITION_BITS).max(0).min(last[axis]) as usize
                    };
                    let [cb, cr] = pixel(nearest(0), nearest(1));
                    sums = [cb.wrapping_add(sums[0]), cr.wrapping_add(sums[1])];
                }
                *out = sums.map(|sum| ((sum << SAMPLE_BITS) >> (bits + N.ilog2())) as i16);
                block = [block[0].wrapping_add(2 * a), block[1].wrapping_add(2 * b)];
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
            sample::<4>(&image.unwrap(), [3.5, 3.5], [0.0, 5.0], 4, &mut out);
            assert_eq!(
                out.map(|chroma| chroma.map(|value| (value + 2) >> SAMPLE_BITS)),
                [[0, 0], [0, 0], [-23, 28], [0, 0]]
            );
        }
    }
}
