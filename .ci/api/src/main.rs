//! Prints the public items of each file of rustdoc's JSON that it is given.

fn main() -> Result<(), public_api::Error> {
    for file in std::env::args().skip(1) {
        let builder = public_api::Builder::from_rustdoc_json(file);
        print!("{}", builder.omit_blanket_impls(true).build()?);
    }
    Ok(())
}
