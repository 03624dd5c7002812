//! How the engine's work shares the threads of a process.

use std::{
    num::NonZero,
    panic::resume_unwind,
    sync::{Arc, LazyLock},
    task::{Context, Poll, Wake, Waker},
    thread::available_parallelism,
};

use tokio::{
    runtime::Builder,
    sync::{Notify, Semaphore},
};

/// A call whose input has more bytes than this is heavy.
const HEAVY_INPUT_BYTES: usize = 256 << 10;

/// Turns that heavy calls cannot take, so that a light call finds a thread at once. There are several, because a small
/// template may also compute for long, as with nested loops.
const SPARE_TURNS: usize = 4;

/// Threads of the blocking pool beyond the turns, for its other users: name look-ups, and scans of large replies.
const HELPER_THREADS: usize = 4;

// These two are static because the cores are the whole process's. They hold nothing of any call or Node.js worker.
static TURNS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores() + SPARE_TURNS));
static HEAVY_TURNS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(cores()));

fn cores() -> usize {
    available_parallelism().map_or(1, NonZero::get)
}

/// Bounds the blocking pool, which by default grows to 512 threads. napi makes a default runtime if this one cannot be
/// built, or has been shut down with the last Node.js worker that loaded the addon. The turns still hold there.
#[napi_derive::module_init]
fn set_up_runtime() {
    let most_threads = cores() + SPARE_TURNS + HELPER_THREADS;
    if let Ok(runtime) = Builder::new_multi_thread().enable_all().max_blocking_threads(most_threads).build() {
        napi::bindgen_prelude::create_custom_tokio_runtime(runtime);
    }
}

/// Wakes a call whose pending work can be polled again.
#[derive(Default)]
struct Alarm(Notify);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

/// Runs `work` on the runtime's blocking pool, so that its computing holds up no network traffic. Each poll takes a
/// turn. A call that waits, for a turn or for AWS, has no thread.
pub async fn off_the_workers<T: Send + 'static>(
    input_bytes: usize,
    work: impl Future<Output = T> + Send + 'static,
) -> T {
    let mut work = Box::pin(work);
    let alarm = Arc::<Alarm>::default();
    loop {
        let heavy_turn = if input_bytes > HEAVY_INPUT_BYTES { Some(HEAVY_TURNS.acquire().await) } else { None };
        let turns = (heavy_turn, TURNS.acquire().await);
        let waker = Waker::from(Arc::clone(&alarm));
        // The closure owns the permits, so an aborted call holds them until its thread is really free.
        let polling = tokio::task::spawn_blocking(move || {
            let progress = work.as_mut().poll(&mut Context::from_waker(&waker));
            (progress, work, turns)
        });
        match polling.await {
            Ok((Poll::Ready(result), ..)) => return result,
            Ok((Poll::Pending, unfinished, turns)) => {
                work = unfinished;
                drop(turns);
            }
            Err(error) => match error.try_into_panic() {
                Ok(panic) => resume_unwind(panic),
                // The runtime is shutting down, and is about to drop this task too.
                Err(_) => return std::future::pending().await,
            },
        }
        alarm.0.notified().await;
    }
}
