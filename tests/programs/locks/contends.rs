//! As workloads/lock_mix.c, for a "mutex", or for a "reader" or a "writer" of an RwLock.
use std::sync::{mpsc, Condvar, Mutex, RwLock};
use std::thread;
use std::time::{Duration, Instant};

static MUTEX: Mutex<()> = Mutex::new(());
static RWLOCK: RwLock<()> = RwLock::new(());

fn with_lock<T>(kind: &str, is_waiter: bool, body: impl FnOnce() -> T) -> T {
    if kind == "mutex" {
        let _guard = MUTEX.lock();
        body()
    } else if (kind == "reader") == is_waiter {
        let _guard = RWLOCK.read();
        body()
    } else {
        let _guard = RWLOCK.write();
        body()
    }
}

fn keep(held: &mpsc::Sender<()>, milliseconds: u64) {
    held.send(()).unwrap();
    thread::sleep(Duration::from_millis(milliseconds));
}

#[no_mangle]
fn in_long_hold(kind: &str, held: &mpsc::Sender<()>) {
    with_lock(kind, false, || keep(held, 120));
}

#[no_mangle]
fn in_short_hold(kind: &str, held: &mpsc::Sender<()>) {
    with_lock(kind, false, || keep(held, 60));
}

#[no_mangle]
fn in_waiter(kind: &str) -> f64 {
    let start = Instant::now();
    with_lock(kind, true, || start.elapsed().as_secs_f64())
}

/// The condition's count of notifications passes through the value of a contended mutex.
#[no_mangle]
fn in_condition(condition: &Condvar) {
    let own = Mutex::new(());
    let mut guard = own.lock().unwrap();
    loop {
        guard = condition.wait(guard).unwrap();
    }
}

fn main() {
    static CONDITION: Condvar = Condvar::new();
    let kind: &str = Box::leak(std::env::args().nth(1).unwrap().into_boxed_str());
    let ((held, turns), (passed, waits)) = (mpsc::channel(), mpsc::channel());
    let (mut long, mut short) = (0.0, 0.0);

    thread::spawn(move || turns.iter().for_each(|()| passed.send(in_waiter(kind)).unwrap()));
    thread::spawn(|| in_condition(&CONDITION));
    for _ in 0..10 {
        in_long_hold(kind, &held);
        long += waits.recv().unwrap();
        in_short_hold(kind, &held);
        short += waits.recv().unwrap();
        CONDITION.notify_one();
    }
    println!("in_waiter {} 0\nin_long_hold {long} 0\nin_short_hold {short} 0", long + short);
}
