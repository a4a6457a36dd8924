//! Why a kernel of SYCL source is not in its bundle. The runtime silently leaves out what no device can run.

use super::{Inputs, on_large_stack, sycl};
use crate::Error;
use crate::device::Features;
use crate::error::error;
use crate::kernel::source::Code;
use crate::kernel::{SourceBundle, lacks};
use crate::sync::lock;
use oneapi_rs_toolchain::{reflect, scan};
use std::collections::BTreeMap;
use std::sync::Mutex;

/// With these, `reflect.hpp` declares that each kernel needs nothing, and the compiler warns of what it does.
const OPTIONS: [&str; 3] = ["-DONEAPI_RS_TELL_NEEDS", "-Wno-ignored-attributes", "-Wno-error"];

/// SYCL source, and what has been found out about names that its bundle lacks.
#[derive(Debug)]
pub(in crate::kernel) struct LeftOut(SourceBundle, Mutex<BTreeMap<String, Option<Error>>>);

impl LeftOut {
    /// `None` for code of which nothing is left out.
    pub(in crate::kernel) fn of(source: &SourceBundle) -> Option<Self> {
        matches!(source.code, Code::Sycl(_)).then(|| Self(source.clone(), Mutex::default()))
    }

    /// `None` if the source has no such kernel.
    pub(in crate::kernel) fn why(&self, name: &str) -> Option<Error> {
        lock(&self.1).entry(name.to_owned()).or_insert_with(|| ask_compiler(&self.0, name)).clone()
    }
}

fn ask_compiler(source: &SourceBundle, name: &str) -> Option<Error> {
    let Code::Sycl(text) = &source.code else { return None };
    let (inputs, function) = (Inputs::of(source), name.split('<').next()?);
    let texts = inputs.texts(source, text);
    let last = function.rsplit("::").next()?;
    let is_mentioned = |text: &str| scan::tokens(text).any(|token| token == last);
    let may_exist = source.instantiations.iter().any(|known| known == name)
        || name.split("::").all(scan::is_identifier) && texts.iter().any(|text| is_mentioned(text));
    if !may_exist {
        return None;
    }
    let mut asking = source.clone();
    asking.options.retain(|option| option != "-w");
    asking.options.extend(OPTIONS.map(String::from));
    let text = reflect::describing(&super::with_defines(source, text), name);
    let compiled = on_large_stack(&source.code, || sycl::compile(&asking, &text, &[])).ok()?;
    reflect::descriptions(&compiled.images)
        .get(name)
        .filter(|lines| reflect::is_of_kernel(lines))?;

    let device = &source.context.get_devices()[0];
    let mut needs = compiled.log.lines().filter_map(|line| need(line, function));
    Some(match needs.find(|aspect| !device.handle().has(aspect).unwrap_or(false)) {
        Some(aspect) => {
            let known = Features::of(|known| known.sycl_name() == aspect).lacking_on(device);
            lacks(
                name,
                known.map_or(format!("SYCL's aspect `{aspect}`"), |known| known.to_string()),
                device,
            )
        }
        None => error!(
            Unsupported,
            "kernel `{name}` requires a work-group size, a sub-group size or a feature that {device} lacks"
        ),
    })
}

/// The aspect in a warning such as `function 'void f<double>(double*)' uses aspect 'fp64' not listed`.
fn need<'a>(line: &'a str, function: &str) -> Option<&'a str> {
    let (user, rest) = line.split_once("function '")?.1.split_once("' uses aspect '")?;
    let user = user.trim_start_matches("void ").replace("(anonymous namespace)::", "");
    (user.split(['<', '(']).next() == Some(function)).then(|| rest.split('\'').next())?
}
