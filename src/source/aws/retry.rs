//! Retries, time-outs and pacing. The SDK's own retries are off: they stop when a quota runs out, and would not
//! cover the calls to EC2 and SSM.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::time::{self, Instant};

use super::failure::{Fault, Outlook};
use crate::error::Failure;

/// A call gives up after this many time-outs, whatever attempts it has left.
const MOST_TIMEOUTS: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(13);
const SHORTEST_GAP: Duration = Duration::from_millis(10);
const LONGEST_GAP: Duration = Duration::from_millis(500);

pub(super) struct Retries {
    attempts: u32,
    timeout: Duration,
    pace: Mutex<Pace>,
}

impl Retries {
    pub(super) fn new(attempts: u32, timeout: Duration) -> Self {
        Self { attempts, timeout, pace: Mutex::new(Pace { gap: Duration::ZERO, next_start: Instant::now() }) }
    }

    pub(super) async fn within_time<T>(&self, call: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        time::timeout(self.timeout, call).await.unwrap_or_else(|_| Err(Fault::timeout()))
    }

    pub(super) async fn run<T, Attempt: Future<Output = Result<T, Fault>>>(
        &self,
        attempt: impl Fn() -> Attempt,
    ) -> Result<T, Failure> {
        let mut failures = 0;
        let mut timeouts = 0;
        loop {
            let turn = self.pace().take_turn();
            if let Some(start) = turn {
                time::sleep_until(start).await;
            }
            let fault = match attempt().await {
                Ok(reply) => {
                    self.pace().quicken();
                    return Ok(reply);
                }
                Err(fault) => fault,
            };
            failures += 1;
            if fault.failure.code == Failure::TIMEOUT {
                timeouts += 1;
            }
            if fault.is_lasting() || failures >= self.attempts || timeouts >= MOST_TIMEOUTS {
                return Err(fault.failure);
            }
            if fault.outlook == Outlook::Throttled {
                self.pace().slow_down();
            }
            time::sleep(wait_after(failures, fault.outlook)).await;
        }
    }

    fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The wait before the next attempt. Part of it is random, so that calls that failed together do not return together.
fn wait_after(failures: u32, outlook: Outlook) -> Duration {
    let grown =
        |first: Duration, factor: u32| first.saturating_mul(factor.saturating_pow(failures - 1)).min(LONGEST_WAIT);
    if outlook == Outlook::Glitch {
        grown(Duration::from_millis(50), 2).mul_f64(fastrand::f64())
    } else {
        // Six waits add up to between 22 and 34 seconds, as in the CDK, but the early waits are shorter.
        grown(Duration::from_millis(80), 3).mul_f64(1.0 + fastrand::f64() / 2.0)
    }
}

/// The time between the starts of calls. Throttling widens it for all of them, and success narrows it.
struct Pace {
    gap: Duration,
    next_start: Instant,
}

impl Pace {
    /// Gives the time at which a call may start, or `None` while calls are not paced.
    fn take_turn(&mut self) -> Option<Instant> {
        if self.gap.is_zero() {
            return None;
        }
        let start = self.next_start.max(Instant::now());
        self.next_start = start + self.gap;
        Some(start)
    }

    fn slow_down(&mut self) {
        self.gap = (self.gap * 3 / 2).clamp(SHORTEST_GAP, LONGEST_GAP);
    }

    fn quicken(&mut self) {
        self.gap = self.gap * 3 / 4;
        if self.gap <= SHORTEST_GAP / 2 {
            self.gap = Duration::ZERO;
        }
    }
}
