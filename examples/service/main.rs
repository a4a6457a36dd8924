//! A network service on one executor thread, with a warm-up, timeouts and a bound on its work.
//!
//! `cargo run --example service` prints its address. Each line that it is sent holds two numbers, such as
//! `1 1000000`, and it answers with the length of the longest Collatz chain that starts between them. A range that
//! is too long times out, and one near 2⁶⁴ faults. Neither harms another request.
#![forbid(unsafe_code)]

mod engine;
#[cfg(test)]
mod tests;

use engine::Engine;
use oneapi_rs::prelude::*;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

const TIMEOUT: Duration = Duration::from_secs(1);
const LONGEST_LINE: u64 = 100;

async fn answer(engine: &Engine, request: &str) -> String {
    let numbers: Result<Vec<u64>, _> = request.split_whitespace().map(str::parse).collect();
    let Ok(&[start, end]) = numbers.as_deref() else {
        return "error: send two numbers".to_owned();
    };
    match tokio::time::timeout(TIMEOUT, engine.longest_chain(start..end)).await {
        Ok(Ok(length)) => length.to_string(),
        Ok(Err(error)) => format!("error: {error}").replace('\n', " "),
        Err(_) => "error: timed out".to_owned(),
    }
}

async fn converse(engine: Arc<Engine>, stream: TcpStream) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let mut line = String::new();
        (&mut stream).take(LONGEST_LINE).read_line(&mut line).await?;
        if !line.ends_with('\n') {
            return Ok(());
        }
        stream.write_all((answer(&engine, &line).await + "\n").as_bytes()).await?;
    }
}

async fn serve(engine: Engine, listener: TcpListener) -> io::Result<()> {
    let engine = Arc::new(engine);
    loop {
        tokio::spawn(converse(engine.clone(), listener.accept().await?.0));
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Starting the runtime blocks, so it comes before there are other tasks.
    let engine = Engine::warm(Queue::try_new()?).await?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("listening on {}", listener.local_addr()?);
    Ok(serve(engine, listener).await?)
}
