//! The service as its clients meet it, over loopback.

use super::*;
use futures::future::{join, join_all};
use std::net::SocketAddr;

async fn ask(address: SocketAddr, request: &str) -> String {
    let (mut stream, mut answer) =
        (BufReader::new(TcpStream::connect(address).await.unwrap()), String::new());
    stream.write_all(format!("{request}\r\n").as_bytes()).await.unwrap();
    stream.read_line(&mut answer).await.unwrap();
    answer.trim_end().to_owned()
}

#[tokio::test]
async fn requests_that_time_out_or_fault_harm_no_other() -> Result<(), Box<dyn std::error::Error>> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(serve(Engine::warm(Queue::try_new()?).await?, listener));
    let longest = |end| (1..end).map(engine::chain_length).max().unwrap().to_string();

    // Each of these would take hours, so the next is answered only if the rest of their work was never submitted.
    let heavy = join_all([(); 8].map(|()| ask(address, "1 1000000000000000"))).await;
    assert_eq!(heavy, ["error: timed out"; 8]);
    assert_eq!(ask(address, "1 100").await, longest(100));

    let near_the_end = format!("{} {}", u64::MAX - 10, u64::MAX);
    let (faulted, beside) = join(ask(address, &near_the_end), ask(address, "1 20000")).await;
    assert!(faulted.starts_with("error: ") && faulted.contains("assert"), "{faulted}");
    assert_eq!(beside, longest(20_000));
    assert_eq!(ask(address, "27 28").await, "112");
    assert_eq!(ask(address, "27").await, "error: send two numbers");
    Ok(())
}
