//! A profiling queue's commands as a Chrome trace.

use super::Queue;
#[cfg(doc)]
use crate::Error;
use crate::error::error;
use crate::{Result, fork};
use std::io::Write;

impl Queue {
    /// The same queue, through a handle whose commands have `name` in a trace. Otherwise a command
    /// is named after its kernel or its method.
    #[must_use = "only commands submitted through the returned handle get the name"]
    pub fn named(&self, name: &str) -> Queue {
        Queue { name: Some(name.into()), ..self.clone() }
    }

    /// Waits for the commands of a [`profiling`](super::QueueBuilder::profiling) queue, and writes
    /// the last 100,000 as JSON that Perfetto and `chrome://tracing` open.
    ///
    /// ```
    /// use oneapi_rs::prelude::*;
    ///
    /// let queue = Queue::builder().profiling().build()?;
    /// queue.named("inputs").upload(&[1, 2, 3])?;
    /// let mut json = Vec::new(); // Or a file.
    /// queue.write_trace(&mut json)?;
    /// assert!(String::from_utf8_lossy(&json).contains(r#""name":"inputs""#));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// - [`Error::InvalidArgument`] if the queue does not profile.
    /// - [`Error::Runtime`] if writing to `out` fails.
    pub fn write_trace(&self, mut out: impl Write) -> Result<()> {
        fork::refuse_child()?;
        if !self.inner.timeline.profiling {
            return Err(error!(
                InvalidArgument,
                "only a queue made with `Queue::builder().profiling()` has a trace"
            ));
        }
        let mut spans = self.inner.timeline.spans();
        spans.sort_by_key(|span| span.start);
        let device = quoted(&self.inner.device.to_string());
        let mut json = format!(
            r#"{{"displayTimeUnit":"ns","traceEvents":[{{"ph":"M","pid":1,"name":"process_name","args":{{"name":{device}}}}}"#
        );
        // When each row is free again. Viewers drop spans that overlap within one.
        let mut rows = Vec::new();
        for span in &spans {
            let row = rows.iter().position(|free| *free <= span.start).unwrap_or(rows.len());
            rows.resize(rows.len().max(row + 1), 0);
            rows[row] = span.end;
            let [start, duration] =
                [span.start - spans[0].start, span.end.saturating_sub(span.start)]
                    .map(|ns| ns as f64 / 1e3);
            json += &format!(
                ",\n{{\"ph\":\"X\",\"pid\":1,\"tid\":{},\"ts\":{start},\"dur\":{duration},\"name\":{}}}",
                row + 1,
                quoted(&span.name)
            );
        }
        json += "]}\n";
        out.write_all(json.as_bytes())
            .and_then(|()| out.flush())
            .map_err(|cause| error!(Runtime, "cannot write the trace: {cause}"))
    }
}

fn quoted(text: &str) -> String {
    let escape = |c: char| {
        if c < ' ' || c == '"' || c == '\\' {
            format!("\\u{:04x}", c as u32)
        } else {
            c.to_string()
        }
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
