//! Reads colour straight from the frame. It varies slowly, so one pixel stands for a block of 2×2 samples.

use crate::image_view::{ImageView, Layout, Rows};
use crate::kernels::{Chroma, Grid, LumaWeights, SAMPLE_BITS, nearest};

/// The chroma of each block of a patch with a grid's `ticks`, from the pixel nearest to the block's middle.
/// `step` leads from a sample to the next on its right. The ticks are a multiple of 4.
pub(super) fn sample(
    image: &ImageView<'_>,
    centre: [f32; 2],
    step: [f32; 2],
    ticks: &[i16],
    out: &mut [Chroma],
) {
    let walk =
        Walk { centre, step, ticks, last: [image.width(), image.height()].map(|side| side as f32 - 1.0) };
    let centred = |pair: [u8; 2]| pair.map(|byte| (i16::from(byte) - 128) << SAMPLE_BITS);
    match image.layout() {
        Layout::Gray(_) => out.fill([0; 2]),
        Layout::Triples(rows, order) => walk.read_packed::<3>(rows, order, out),
        Layout::Quads(rows, order) => walk.read_packed::<4>(rows, order, out),
        Layout::Strided(pixels) => walk.read_rgb(out, |x, y| pixels.rgb(x, y)),
        Layout::Yuyv(rows) => walk.read(out, |x, y| {
            let [_, cb, _, cr] = rows.at(x / 2, y);
            centred([cb, cr])
        }),
        Layout::Nv12(_, rows) => walk.read(out, |x, y| centred(rows.at(x / 2, y / 2))),
        Layout::Planar(_, [cb, cr], [across, down]) => walk.read(out, |x, y| {
            let (x, y) = ((x >> across).min(cb.width() - 1), (y >> down).min(cb.height() - 1));
            centred([cb.at(x, y), cr.at(x, y)])
        }),
    }
}

/// Turns blue and red, each less green, into Cb and Cr, by BT.601 in 256ths. The sums fit 16 bits, though their terms may not.
fn to_chroma(blocks: &mut [Chroma]) {
    for lanes in blocks.as_flattened_mut().as_chunks_mut::<8>().0 {
        *lanes = std::array::from_fn(|lane| {
            let crossed = lanes[lane ^ 1].wrapping_mul([43, 21][lane % 2]);
            lanes[lane].wrapping_mul(128).wrapping_sub(crossed) >> (8 - SAMPLE_BITS)
        });
    }
}

struct Walk<'a> {
    centre: [f32; 2],
    step: [f32; 2],
    ticks: &'a [i16],
    /// The picture's last column and row.
    last: [f32; 2],
}

impl Walk<'_> {
    fn read_packed<const BYTES: usize>(&self, rows: Rows<'_>, order: LumaWeights, out: &mut [Chroma]) {
        if order == LumaWeights::RGB {
            self.read_rgb(out, |x, y| {
                let pixel: [u8; BYTES] = rows.at(x, y);
                [pixel[0], pixel[1], pixel[2]]
            });
        } else {
            self.read_rgb(out, |x, y| {
                let pixel: [u8; BYTES] = rows.at(x, y);
                [pixel[2], pixel[1], pixel[0]]
            });
        }
    }

    /// The multiplications are apart from the loads, so that they are vectorised.
    #[inline(always)]
    fn read_rgb(&self, out: &mut [Chroma], pixel: impl Fn(usize, usize) -> [u8; 3]) {
        self.read(out, |x, y| {
            let [red, green, blue] = pixel(x, y);
            [i16::from(blue) - i16::from(green), i16::from(red) - i16::from(green)]
        });
        to_chroma(out);
    }

    #[inline(always)]
    fn read(&self, out: &mut [Chroma], pixel: impl Fn(usize, usize) -> Chroma) {
        const MOST: usize = Grid::MAX_SIDE / 2;
        let (&Self { centre, step: [a, b], last, .. }, blocks) = (self, self.ticks.len() / 2);
        let mut middles = [0.0; MOST];
        for (middle, [first, second]) in middles.iter_mut().zip(self.ticks.as_chunks().0) {
            *middle = f32::from(first + second) / 4.0;
        }
        let (mut columns, mut rows) = ([0; MOST], [0; MOST]);
        for (number, (out, down)) in out.chunks_mut(blocks).zip(middles).enumerate() {
            // Apart from the loads, so that it is vectorised.
            let place = |out: &mut [u16; MOST], start: f32, step: f32, last: f32| {
                let runs = out.as_chunks_mut::<4>().0.iter_mut().zip(middles.as_chunks::<4>().0);
                for (out, middles) in runs.take(blocks.div_ceil(4)) {
                    *out = middles.map(|right| nearest(start + right * step, last));
                }
            };
            // Every row of an upright patch has the same columns.
            if b != 0.0 || number == 0 {
                place(&mut columns, centre[0] - down * b, a, last[0]);
            }
            if b == 0.0 {
                let y = nearest(centre[1] + down * a, last[1]).into();
                out.iter_mut().zip(&columns).for_each(|(out, &x)| *out = pixel(x.into(), y));
                continue;
            }
            place(&mut rows, centre[1] + down * a, b, last[1]);
            for ((out, &x), &y) in out.iter_mut().zip(&columns).zip(&rows) {
                *out = pixel(x.into(), y.into());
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
            sample(&image.unwrap(), [3.5, 3.5], [0.0, 5.0], &[-3, -1, 1, 3], &mut out);
            assert_eq!(
                out.map(|chroma| chroma.map(|value| (value + 2) >> SAMPLE_BITS)),
                [[0, 0], [0, 0], [-23, 28], [0, 0]]
            );
        }
    }

    #[test]
    fn narrow_arithmetic_gives_bt_601_at_every_corner_of_the_colour_cube() {
        for corner in 0..8 {
            let pixel = [1, 2, 4].map(|bit| if corner & bit == 0 { 0 } else { 255 });
            let ([red, green, blue], mut out) = (pixel.map(i32::from), [[0; 2]; 4]);
            sample(
                &ImageView::rgb(&pixel, 1, 1, 3).unwrap(),
                [0.0; 2],
                [1.0, 0.0],
                &[-3, -1, 1, 3],
                &mut out,
            );
            let plain = [128 * blue - 43 * red - 85 * green, 128 * red - 107 * green - 21 * blue];
            assert_eq!(out, [plain.map(|sum| (sum >> 6) as i16); 4]);
        }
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
            sample(&image, centre, step, &[-3, -1, 1, 3], &mut out);
            for (block, chroma) in out.into_iter().enumerate() {
                let [right, down] = [block % 2, block / 2].map(|at| 2.0 * at as f32 - 1.0);
                let x = centre[0] + right * step[0] - down * step[1];
                let y = centre[1] + right * step[1] + down * step[0];
                let nearest = i16::from(
                    plane.at((x.round_ties_even() as usize).min(19), (y.round_ties_even() as usize).min(13)),
                ) - 128;
                assert_eq!(chroma, [nearest << SAMPLE_BITS; 2], "{centre:?} {step:?}");
            }
        }
    }
}
