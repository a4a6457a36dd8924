//! What holds for any input to the parsers. None of it needs a device.

mod cases;
mod damage;
mod targets;
