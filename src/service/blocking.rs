/// Runs blocking work on a thread of the runtime. Unlike tokio's own function, it is compiled once for all its callers.
pub fn block_in_place<T>(work: impl FnOnce() -> T) -> T {
    let (mut work, mut value) = (Some(work), None);
    run(&mut || value = work.take().map(|work| work()));
    value.expect("tokio calls the work once")
}

fn run(work: &mut dyn FnMut()) {
    tokio::task::block_in_place(work);
}
