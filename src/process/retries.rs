use std::sync::{PoisonError, RwLock};

/// Lets work share the machine, and gives it to one piece of work alone when its result is in doubt.
#[derive(Default)]
pub struct Retries(RwLock<()>);

impl Retries {
    /// Gives the result that counts, and whether it is from a second try.
    pub fn run<T>(&self, attempt: impl Fn() -> T, is_doubtful: impl Fn(&T) -> bool) -> (T, bool) {
        let shared = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let first = attempt();
        drop(shared);
        if !is_doubtful(&first) {
            return (first, false);
        }
        drop(first);
        let _alone = self.0.write().unwrap_or_else(PoisonError::into_inner);
        (attempt(), true)
    }
}
