//! Retries, time-outs and pacing. The SDK's own are off: they stop when a quota runs out, and would not
//! cover the EC2 calls.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::time::{self, Instant};

use super::failure::{Fault, Outlook};
use crate::error::Failure;

const FIRST_DELAY: Duration = Duration::from_millis(50);
const FIRST_DELAY_IF_THROTTLED: Duration = Duration::from_millis(200);
const LONGEST_DELAY: Duration = Duration::from_secs(20);
/// A call gives up after this many time-outs, whatever attempts it has left.
const TIMEOUTS: u32 = 3;
const SHORTEST_GAP: Duration = Duration::from_millis(10);
const LONGEST_GAP: Duration = Duration::from_millis(500);

pub(super) struct Retries {
    attempts: u32,
    timeout: Duration,
    pace: Mutex<Pace>,
}

/// The time between the starts of calls. Throttling widens it for all of them, and success narrows it.
struct Pace {
    gap: Duration,
    next_start: Instant,
}

impl Retries {
    pub(super) fn new(attempts: u32, timeout: Duration) -> Self {
        Self { attempts, timeout, pace: Mutex::new(Pace { gap: Duration::ZERO, next_start: Instant::now() }) }
    }

    fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn within_time<T>(&self, call: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        time::timeout(self.timeout, call).await.unwrap_or_else(|_| Err(Fault::timeout()))
    }

    pub(super) async fn run<T, Attempt: Future<Output = Result<T, Fault>>>(
        &self,
        attempt: impl Fn() -> Attempt,
    ) -> Result<T, Failure> {
        let (mut made, mut timeouts) = (0, 0);
        loop {
            self.wait_for_turn().await;
            let Fault { failure, outlook } = match attempt().await {
                Ok(reply) => {
                    self.set_gap(|gap| Some(gap * 3 / 4).filter(|gap| *gap > SHORTEST_GAP / 2).unwrap_or_default());
                    return Ok(reply);
                }
                Err(fault) => fault,
            };
            made += 1;
            timeouts += u32::from(failure.code == "TimeoutError");
            let first_delay = match outlook {
                _ if made >= self.attempts || timeouts >= TIMEOUTS => return Err(failure),
                Outlook::Lasting => return Err(failure),
                Outlook::Passing => FIRST_DELAY,
                Outlook::Throttled => {
                    self.set_gap(|gap| (gap * 3 / 2).clamp(SHORTEST_GAP, LONGEST_GAP));
                    FIRST_DELAY_IF_THROTTLED
                }
            };
            let longest = first_delay.saturating_mul(2_u32.saturating_pow(made - 1)).min(LONGEST_DELAY);
            time::sleep(longest.mul_f64(fastrand::f64())).await;
        }
    }

    fn set_gap(&self, change: impl FnOnce(Duration) -> Duration) {
        let mut pace = self.pace();
        pace.gap = change(pace.gap);
    }

    async fn wait_for_turn(&self) {
        let start = {
            let mut pace = self.pace();
            if pace.gap.is_zero() {
                return;
            }
            let start = pace.next_start.max(Instant::now());
            pace.next_start = start + pace.gap;
            start
        };
        time::sleep_until(start).await;
    }
}
