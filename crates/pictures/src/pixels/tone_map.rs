//! High dynamic range video (ITU-R BT.2100), made into ordinary BT.709.

use super::colour::{Encoding, Matrix, Range};
use super::layout::Layout;
use super::picture::Picture;

const ORDINARY: Encoding = Encoding { matrix: Matrix::Bt709, range: Range::Limited };
/// White paper in HDR, in cd/m², by ITU-R BT.2408.
const REFERENCE_WHITE: f32 = 203.0;
/// Up to this share of white, light is kept as it is. All that is brighter is squeezed into the rest.
const KNEE: f32 = 0.75;
/// From BT.2020's red, green and blue to BT.709's, in linear light.
const TO_BT709: [[f32; 3]; 3] =
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HdrTransfer {
    /// Hybrid log-gamma, which phones record.
    Hlg,
    /// The perceptual quantiser of HDR10.
    Pq,
}

/// What each luma value becomes, for one pair of Cb and Cr.
type Column = [[u8; 3]; 256];

/// Maps pixels by a table that is filled as colours turn up, since a video uses few of them.
#[derive(Default)]
pub struct ToneMapper {
    made_for: Option<(HdrTransfer, Encoding)>,
    columns: Vec<Option<Box<Column>>>,
}

impl ToneMapper {
    /// Only planar pictures are changed, which is how HDR video comes.
    pub fn apply(&mut self, transfer: HdrTransfer, picture: &mut Picture) {
        let (Layout::Planar { shift: [across, down] }, encoding) = (picture.layout, picture.encoding) else {
            return;
        };
        if self.made_for.replace((transfer, encoding)) != Some((transfer, encoding)) {
            self.columns = vec![None; 1 << 16];
        }
        let (width, plane_length) = (picture.width, picture.colour.len() / 2);
        let (cb_plane, cr_plane) = picture.colour.split_at_mut(plane_length);
        let mut chroma = cb_plane.iter_mut().zip(cr_plane);
        for rows in picture.luma.chunks_mut(width << down) {
            for (left, (cb, cr)) in (0..width).step_by(1 << across).zip(&mut chroma) {
                let column =
                    self.columns[usize::from(*cb) << 8 | usize::from(*cr)].get_or_insert_with(|| {
                        Box::new(std::array::from_fn(|y| {
                            to_ordinary(transfer, encoding, [y as u8, *cb, *cr])
                        }))
                    });
                [_, *cb, *cr] = column[usize::from(rows[left])];
                for row in rows.chunks_mut(width) {
                    row[left..].iter_mut().take(1 << across).for_each(|y| *y = column[usize::from(*y)][0]);
                }
            }
        }
        picture.encoding = ORDINARY;
    }
}

fn to_ordinary(transfer: HdrTransfer, encoding: Encoding, pixel: [u8; 3]) -> [u8; 3] {
    let light = displayed_light(transfer, encoding.to_rgb(pixel));
    let light = TO_BT709.map(|row| dot(row, light).max(0.0) / REFERENCE_WHITE);
    // One factor for the three channels keeps the hue.
    let brightest = light.into_iter().fold(KNEE, f32::max);
    let over = (brightest - KNEE) / (1.0 - KNEE);
    let factor = (KNEE + (1.0 - KNEE) * over / (1.0 + over)) / brightest;
    ORDINARY.to_ycbcr(light.map(|value| (value * factor).powf(1.0 / 2.4)))
}

/// In cd/m², with HLG shown on the standard's 1,000 cd/m² display.
fn displayed_light(transfer: HdrTransfer, signal: [f32; 3]) -> [f32; 3] {
    match transfer {
        HdrTransfer::Hlg => {
            let scene = signal.map(|value| match value {
                ..=0.5 => value * value / 3.0,
                _ => (((value - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0,
            });
            let gain = 1000.0 * dot(Matrix::Bt2020.weights(), scene).powf(0.2);
            scene.map(|value| value * gain)
        }
        HdrTransfer::Pq => signal.map(|value| {
            let root = value.powf(1.0 / 78.84375);
            10_000.0
                * ((root - 0.835_937_5).max(0.0) / (18.851_562 - 18.6875 * root)).powf(1.0 / 0.159_301_76)
        }),
    }
}

fn dot(one: [f32; 3], other: [f32; 3]) -> f32 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_standard_levels_of_white_and_of_a_grey_card_give_their_light() {
        for (transfer, level, light) in [
            (HdrTransfer::Hlg, 0.75, 203.0),
            (HdrTransfer::Hlg, 0.38, 26.0),
            (HdrTransfer::Pq, 0.58, 203.0),
            (HdrTransfer::Pq, 0.38, 26.0),
        ] {
            let found = displayed_light(transfer, [level; 3])[1];
            assert!((found / light - 1.0).abs() < 0.02, "{transfer:?} {found}");
        }
    }

    #[test]
    fn highlights_keep_their_order_and_grey_stays_grey() {
        let mut picture = Picture::default();
        let [luma, chroma] =
            picture.reshape(5, 1, Layout::YUV420, Encoding { matrix: Matrix::Bt2020, ..ORDINARY });
        luma.copy_from_slice(&[16, 99, 180, 200, 235]);
        chroma.fill(128);
        ToneMapper::default().apply(HdrTransfer::Hlg, &mut picture);
        assert_eq!(picture.luma, [16, 109, 223, 230, 234]);
        assert_eq!(picture.colour, [128; 6]);
    }
}
