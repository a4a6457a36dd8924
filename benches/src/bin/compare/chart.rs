//! The speed-ups as a bar chart in SVG, on a logarithmic axis.

use crate::rounded;
use std::fmt::Write;

pub struct Bar {
    pub label: String,
    pub speed_up: f64,
    pub target: f64,
}

const WIDTH: usize = 800;
const ROW: usize = 22;
const TOP: usize = 40;

fn x(speed_up: f64) -> f64 {
    (380.0 + 110.0 * speed_up.clamp(0.4, 2000.0).log10()).round()
}

pub fn draw(device: &str, bars: &[Bar]) -> String {
    let bottom = TOP + ROW * bars.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n\
         <text x='10' y='22' font-weight='bold'>{device}: times as fast as the peer. A black mark is the target.</text>\n",
        bottom + 28
    );
    for tick in [1.0, 10.0, 100.0, 1000.0] {
        let (x, y) = (x(tick), bottom + 16);
        _ = writeln!(svg, "<path d='M{x} {TOP}V{bottom}' stroke='#bbb'/>");
        _ = writeln!(svg, "<text x='{x}' y='{y}' text-anchor='middle'>{tick}×</text>");
    }
    for (index, Bar { label, speed_up, target }) in bars.iter().enumerate() {
        let (y, line) = (TOP + ROW * index + ROW / 2, TOP + ROW * index + 15);
        let colour = if speed_up < target { "#d9730d" } else { "#2f78b7" };
        let (start, end, mark) = (x(1.0), x(*speed_up), x(*target));
        _ = writeln!(
            svg,
            "<text x='325' y='{line}' text-anchor='end'>{label}</text>\n\
             <path d='M{start} {y}H{end}' stroke='{colour}' stroke-width='14'/>\n\
             <path d='M{mark} {y}m0 -9v18' stroke='black' stroke-width='1.5'/>\n\
             <text x='{}' y='{line}'>{}×</text>",
            start.max(end).max(mark) + 6.0,
            rounded(*speed_up)
        );
    }
    svg + "</svg>\n"
}
