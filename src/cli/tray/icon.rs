//! Draws the icon at any size, with no font: a few strokes of a round pen on a tile, which has a colour of its own so
//! that it reads on light and dark panels alike.

type Colour = [u8; 3];
type Point = (f32, f32);

// Those of the page's icon and its dark theme.
const AMBER: Colour = [0xff, 0xb2, 0x24];
const INK: Colour = [0x1f, 0x20, 0x26];
const GREY: Colour = [0x9a, 0x9d, 0xaa];
const INDIGO: Colour = [0x8b, 0x95, 0xf6];
const RED: Colour = [0xff, 0x63, 0x69];

/// All lengths are in pixels of an icon of this size.
const TILE: f32 = 22.0;
const MIDDLE: f32 = TILE / 2.0;
const CORNER: f32 = 5.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Badge {
    Count(usize),
    Working,
    Idle,
    Starting,
    Lost,
}

struct Stroke {
    points: Vec<Point>,
    width: f32,
    colour: Colour,
}

impl Badge {
    /// Red, green, blue and alpha, row by row.
    pub fn pixels(self, size: u8) -> Vec<[u8; 4]> {
        let (tile, strokes) = self.drawing();
        let scale = f32::from(size) / TILE;
        // The share of a pixel that a shape covers, from how far outside the shape its middle is.
        let cover = |outside: f32| (0.5 - outside * scale).clamp(0.0, 1.0);
        let pixel = |x: u8, y: u8| {
            let point = ((f32::from(x) + 0.5) / scale, (f32::from(y) + 0.5) / scale);
            let paint = |under: Colour, stroke: &Stroke| mix(under, stroke.colour, cover(stroke.distance(point)));
            let [red, green, blue] = strokes.iter().fold(tile, paint);
            let past_straight = |at: f32| ((at - MIDDLE).abs() - (MIDDLE - CORNER)).max(0.0);
            let alpha = cover(past_straight(point.0).hypot(past_straight(point.1)) - CORNER);
            [red, green, blue, (alpha * 255.0).round() as u8]
        };
        (0..size).flat_map(|y| (0..size).map(move |x| (x, y))).map(|(x, y)| pixel(x, y)).collect()
    }

    fn drawing(self) -> (Colour, Vec<Stroke>) {
        let line = |from, to, colour| Stroke { points: vec![from, to], width: 4.0, colour };
        let lamps = |lit| [(5.0, GREY), (11.0, lit), (17.0, GREY)].map(|(y, colour)| line((7.0, y), (15.0, y), colour));
        match self {
            Self::Count(count) => (AMBER, number(count)),
            Self::Working => (INK, lamps(INDIGO).into()),
            Self::Idle => (INK, lamps(GREY).into()),
            Self::Starting => (INK, [5.0, 11.0, 17.0].map(|x| line((x, MIDDLE), (x, MIDDLE), GREY)).into()),
            Self::Lost => (INK, vec![line((6.5, 6.5), (15.5, 15.5), RED), line((15.5, 6.5), (6.5, 15.5), RED)]),
        }
    }
}

impl Stroke {
    /// From its edge, so it is negative inside.
    fn distance(&self, (x, y): Point) -> f32 {
        let from_segment = |&[(ax, ay), (bx, by)]: &[Point; 2]| {
            let (dx, dy) = (bx - ax, by - ay);
            let along = (((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy).max(f32::EPSILON)).clamp(0.0, 1.0);
            (x - ax - along * dx).hypot(y - ay - along * dy)
        };
        self.points.array_windows().map(from_segment).fold(f32::INFINITY, f32::min) - self.width / 2.0
    }
}

fn mix(under: Colour, over: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|part| (f32::from(under[part]) * (1.0 - share) + f32::from(over[part]) * share).round() as u8)
}

fn number(count: usize) -> Vec<Stroke> {
    let text = if count > 99 { "99+".to_owned() } else { count.to_string() };
    let (width, height, pen, step) = match text.len() {
        1 => (7.5, 12.0, 2.8, 0.0),
        2 => (5.8, 11.0, 2.2, 9.6),
        _ => (4.0, 8.5, 1.6, 6.6),
    };
    let (left, top) = (MIDDLE - (width + step * (text.len() - 1) as f32) / 2.0, MIDDLE - height / 2.0);
    let stroke = |(place, sign): (usize, char)| {
        let fit = |(x, y): Point| (left + step * place as f32 + x / 10.0 * width, top + y / 16.0 * height);
        Stroke { points: path(sign).into_iter().map(fit).collect(), width: pen, colour: INK }
    };
    text.chars().enumerate().map(stroke).collect()
}

/// The pen's way, in a box that is 10 wide and 16 high.
fn path(sign: char) -> Vec<Point> {
    let parts = match sign {
        '0' => vec![arc((5.0, 5.0), (5.0, 5.0), 180, 360), arc((5.0, 11.0), (5.0, 5.0), 0, 180), vec![(0.0, 5.0)]],
        '1' => vec![vec![(1.5, 3.2), (6.5, 0.0), (6.5, 16.0)]],
        '2' => vec![arc((5.0, 4.4), (4.7, 4.4), 195, 390), vec![(0.3, 16.0), (10.0, 16.0)]],
        '3' => vec![arc((4.8, 3.8), (4.5, 3.8), 210, 450), arc((4.8, 11.8), (5.0, 4.2), 270, 510)],
        '4' => vec![vec![(7.8, 16.0), (7.8, 0.0), (-0.5, 11.8), (10.5, 11.8)]],
        '5' => vec![vec![(9.0, 0.0), (1.5, 0.0)], arc((4.8, 11.0), (5.0, 5.0), 225, 510)],
        '6' => vec![arc((7.5, 10.0), (7.5, 10.0), 270, 180), arc((5.0, 11.2), (5.0, 4.8), 180, 540)],
        '7' => vec![vec![(0.0, 0.0), (10.0, 0.0), (3.5, 16.0)]],
        '8' => vec![arc((5.0, 3.7), (4.3, 3.7), 90, 450), arc((5.0, 11.7), (5.0, 4.3), 270, 630)],
        '9' => vec![arc((2.5, 6.0), (7.5, 10.0), 90, 0), arc((5.0, 4.8), (5.0, 4.8), 0, 360)],
        _ => vec![vec![(0.0, 8.0), (10.0, 8.0), (5.0, 8.0), (5.0, 4.0), (5.0, 12.0)]],
    };
    parts.concat()
}

/// Angles are in degrees, clockwise from the right.
fn arc(centre: Point, radius: Point, from: i16, to: i16) -> Vec<Point> {
    const STEPS: i16 = 16;
    let point = |step| {
        let (sine, cosine) = f32::from(from + (to - from) * step / STEPS).to_radians().sin_cos();
        (centre.0 + radius.0 * cosine, centre.1 + radius.1 * sine)
    };
    (0..=STEPS).map(point).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_count_up_to_a_hundred_and_each_state_looks_different() {
        let states = [Badge::Working, Badge::Idle, Badge::Starting, Badge::Lost];
        let pictures: HashSet<_> = (1..=100).map(Badge::Count).chain(states).map(|badge| badge.pixels(16)).collect();
        assert_eq!(pictures.len(), 104);
        assert_eq!(Badge::Count(100).pixels(16), Badge::Count(usize::MAX).pixels(16));
    }
}
