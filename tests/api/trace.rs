//! Chrome traces.
#![forbid(unsafe_code)]

use crate::support::*;
use oneapi_rs::Result;
use oneapi_rs::prelude::*;

#[test]
fn a_trace_is_json_with_every_command_by_name_and_in_order() -> Result<()> {
    const AWKWARD: &str = "\"quoted\" \\ \n\t\0 </script> é 🦀";
    let queue = Queue::builder().profiling().build()?;
    let mut buffer = queue.upload(&[1_u32; 1000])?;
    queue.named(AWKWARD).fill(&mut buffer, 2)?;
    let line = line!() + 1;
    each!(&queue, (x in &mut buffer) { *x /= *x - 2 })?;
    let mut json = Vec::new();
    queue.write_trace(&mut json)?;

    let trace: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let spans: Vec<_> = trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["ph"] == "X")
        .collect();
    let names: Vec<_> = spans.iter().map(|span| span["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["write", AWKWARD, &format!("{}:{line}", file!())]);
    let number = |span: usize, field: &str| spans[span][field].as_f64().unwrap();
    assert!(number(2, "dur") > 0.0 && number(1, "ts") + number(1, "dur") <= number(2, "ts"));
    assert_error!(queue.wait(), KernelFault);
    assert_error!(queue.write_trace(&mut [0; 10][..]), Runtime, "cannot write");
    assert_error!(Queue::new().write_trace(Vec::new()), InvalidArgument, "profiling()");
    Ok(())
}
