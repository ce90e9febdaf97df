//! Runs a call of the library on threads of its own, while the calling thread serves it.
//!
//! All Python code runs on the calling thread: only that hears Ctrl-C, and an iterator or a Spark session may
//! belong to it.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mwu::cluster::{Cluster, Outcome};
use mwu::{Error, Progress, Resources, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::raise;
use crate::keywords::Keywords;
use crate::options;

/// How often the calling thread looks for Ctrl-C and shows progress.
const TICK: Duration = Duration::from_millis(100);

enum Request {
    Run(Box<dyn FnOnce(Python) -> PyResult<()> + Send>),
    Done,
}

/// Lets any thread have the calling one run some Python.
#[derive(Clone)]
pub struct Mailbox(Sender<Request>);

impl Mailbox {
    /// An exception ends the call, and is raised once that has cleaned up.
    pub fn ask<T: Send + 'static>(
        &self,
        code: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = mpsc::channel();
        let request = Request::Run(Box::new(move |py| code(py).map(|value| _ = reply.send(value))));
        self.0.send(request).ok().and_then(|()| answer.recv().ok()).ok_or(Error::Cancelled)
    }
}

/// Tells the calling thread that the work has ended, even by a panic.
struct Ending(Mailbox);

impl Drop for Ending {
    fn drop(&mut self) {
        let _ = self.0.0.send(Request::Done);
    }
}

struct Executors {
    mailbox: Mailbox,
    slots: usize,
    /// A `mwu_index.spark.Cluster`.
    cluster: Arc<Py<PyAny>>,
}

impl Cluster for Executors {
    fn slots(&self) -> usize {
        self.slots
    }

    fn run(&self, step: &str, stage: &Path, sizes: &[u64]) -> Result<Vec<Outcome>> {
        let (cluster, arguments) =
            (self.cluster.clone(), (step.to_owned(), stage.as_os_str().to_owned(), sizes.to_vec()));
        let outcomes: Vec<PyBackedBytes> =
            self.mailbox.ask(move |py| cluster.bind(py).call_method1("run_stage", arguments)?.extract())?;
        outcomes.iter().map(|bytes| Outcome::from_bytes(bytes)).collect()
    }
}

#[derive(Default)]
struct Status {
    /// The step under way, its total and its unit.
    step: Mutex<Option<(String, Option<u64>, String)>>,
    done: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress for Status {
    fn begin(&self, step: &str, total: Option<u64>, unit: &str) {
        *self.step.lock().expect("no store panics") = Some((step.into(), total, unit.into()));
        self.done.store(0, Ordering::Relaxed);
    }

    fn advance(&self, amount: u64) {
        self.done.fetch_add(amount, Ordering::Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

impl Status {
    fn tick(&self, py: Python, progress: Option<&Bound<PyAny>>) -> PyResult<()> {
        py.check_signals()?;
        let step = self.step.lock().expect("no store panics").clone();
        let Some((progress, (step, total, unit))) = progress.zip(step) else { return Ok(()) };
        progress.call1((step, self.done.load(Ordering::Relaxed), total, unit)).map(drop)
    }
}

/// Runs `work` without the GIL, within the resources that `given` names. All other keywords must have been taken.
pub fn run<T: Send>(
    given: Keywords,
    work: impl FnOnce(&Resources, &Mailbox) -> Result<T> + Send,
) -> PyResult<T> {
    let (py, status) = (given.py(), Arc::new(Status::default()));
    let (sender, requests) = mpsc::channel();
    let (mailbox, requests) = (Mailbox(sender), Mutex::new(requests));
    let mut resources = Resources { progress: Some(status.clone()), ..options::resources(&given)? };
    if let Some(cluster) = given.take("cluster")? {
        let (mailbox, slots) = (mailbox.clone(), cluster.getattr("slots")?.extract()?);
        resources.cluster = Some(Arc::new(Executors { mailbox, slots, cluster: Arc::new(cluster.unbind()) }));
    }
    let progress = given.take("progress")?;
    given.finish()?;
    std::thread::scope(|scope| {
        // If this thread panics, dropping the requests releases the worker that the scope waits for.
        let (requests, ending, resources) = (requests, Ending(mailbox), &resources);
        let worker = scope.spawn(move || {
            let ending = ending;
            work(resources, &ending.0)
        });
        let (mut exception, tick) = (None, || status.tick(py, progress.as_ref()));
        loop {
            let served = match py.detach(|| requests.lock().expect("no wait panics").recv_timeout(TICK)) {
                Ok(Request::Done) => break,
                // Dropping a request tells its sender to stop.
                _ if exception.is_some() => continue,
                Ok(Request::Run(code)) => tick().and_then(|()| code(py)),
                Err(_) => tick(),
            };
            if let Err(raised) = served {
                status.is_cancelled.store(true, Ordering::Relaxed);
                exception = Some(raised);
            }
        }
        let result = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        exception.map_or(Ok(()), Err)?;
        result.map_err(raise)
    })
}
