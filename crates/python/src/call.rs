//! Runs a command on threads of its own, while the calling thread serves it.
//!
//! All Python code runs on the calling thread: only that hears Ctrl-C, and an iterator or a Spark session may
//! belong to it.

use std::ffi::OsString;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mwu_cli::host::{Host, RowSink};
use mwu_corpus::Input;
use mwu_index_core::Snapshot;
use mwu_runtime::cluster::{Cluster, Outcome};
use mwu_runtime::{Error, IoContext, Progress, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::raise;
use crate::index::Index;
use crate::table::{Spool, Table};

/// How often the calling thread looks for Ctrl-C and shows progress.
const TICK: Duration = Duration::from_millis(100);

enum Request {
    Call(Box<dyn FnOnce(Python) -> PyResult<()> + Send>),
    Done,
}

/// Lets any thread have the calling one run some Python.
#[derive(Clone)]
struct Mailbox(Sender<Request>);

impl Mailbox {
    /// An exception ends the command, and is raised once that has cleaned up.
    fn ask<T: Send + 'static>(&self, call: impl FnOnce(Python) -> PyResult<T> + Send + 'static) -> Result<T> {
        let (reply, answer) = mpsc::channel();
        let request = Request::Call(Box::new(move |py| call(py).map(|value| _ = reply.send(value))));
        self.0.send(request).ok().and_then(|()| answer.recv().ok()).ok_or(Error::Cancelled)
    }
}

/// Reads the bytes that a Python function returns, until it returns none.
struct Chunks {
    mailbox: Mailbox,
    next: Arc<Py<PyAny>>,
    current: Cursor<Vec<u8>>,
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            let next = self.next.clone();
            let chunk =
                self.mailbox.ask(move |py| Ok(next.bind(py).call0()?.extract::<PyBackedBytes>()?.to_vec()));
            self.current = Cursor::new(chunk.map_err(io::Error::other)?);
        }
        self.current.read(buffer)
    }
}

struct Executors {
    mailbox: Mailbox,
    slots: usize,
    run: Arc<Py<PyAny>>,
}

impl Cluster for Executors {
    fn slots(&self) -> usize {
        self.slots
    }

    fn run(&self, step: &str, plan: &Path, sizes: &[u64]) -> Result<Vec<Outcome>> {
        let (run, arguments) =
            (self.run.clone(), (step.to_owned(), plan.as_os_str().to_owned(), sizes.to_vec()));
        let outcomes: Vec<String> = self.mailbox.ask(move |py| run.bind(py).call1(arguments)?.extract())?;
        outcomes.iter().map(|json| serde_json::from_str(json).at(plan)).collect()
    }
}

struct Call {
    /// The step under way, its total and its unit.
    step: Mutex<Option<(String, Option<u64>, String)>>,
    done: AtomicU64,
    is_cancelled: AtomicBool,
    notes: Mutex<Vec<String>>,
    index: Option<(PathBuf, Arc<Snapshot>)>,
    stream: Mutex<Option<Input>>,
    spool: Arc<Spool>,
    executors: Option<Arc<Executors>>,
}

impl Progress for Call {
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

impl Host for Call {
    fn note(&self, line: &str) {
        self.notes.lock().expect("no push panics").push(line.into());
    }

    fn stream(&self) -> Option<Input> {
        self.stream.lock().expect("no take panics").take()
    }

    fn snapshot(&self, path: &Path) -> Option<Arc<Snapshot>> {
        self.index.as_ref().filter(|(own, _)| own == path).map(|(_, snapshot)| snapshot.clone())
    }

    fn sink(&self) -> Option<Arc<dyn RowSink>> {
        Some(self.spool.clone())
    }

    fn cluster(&self) -> Option<Arc<dyn Cluster>> {
        self.executors.clone().map(|executors| executors as _)
    }
}

impl Call {
    fn tick(&self, py: Python, progress: &Bound<PyAny>) -> PyResult<()> {
        py.check_signals()?;
        let Some((step, total, unit)) = self.step.lock().expect("no store panics").clone() else {
            return Ok(());
        };
        progress.call1((step, self.done.load(Ordering::Relaxed), total, unit)).map(drop)
    }
}

/// Tells the calling thread that the command has ended, even by a panic.
struct Ending(Mailbox);

impl Drop for Ending {
    fn drop(&mut self) {
        let _ = self.0.0.send(Request::Done);
    }
}

#[pyfunction]
pub fn run(
    py: Python,
    arguments: Vec<OsString>,
    index: Option<PyRef<Index>>,
    folder: PathBuf,
    progress: Bound<PyAny>,
    stream: Option<Py<PyAny>>,
    cluster: Option<(usize, Py<PyAny>)>,
) -> PyResult<(Table, Vec<String>)> {
    let (sender, requests) = mpsc::channel();
    let (mailbox, requests) = (Mailbox(sender), Mutex::new(requests));
    let chunks = |next| Chunks { mailbox: mailbox.clone(), next: Arc::new(next), current: Cursor::default() };
    let call = Arc::new(Call {
        step: Mutex::default(),
        done: AtomicU64::new(0),
        is_cancelled: AtomicBool::new(false),
        notes: Mutex::default(),
        index: index.map(|index| (index.path.clone(), index.index.snapshot().clone())),
        stream: Mutex::new(stream.map(|next| Input::Stream("the iterable".into(), Box::new(chunks(next))))),
        spool: Arc::new(Spool::new(folder)),
        executors: cluster
            .map(|(slots, run)| Arc::new(Executors { mailbox: mailbox.clone(), slots, run: Arc::new(run) })),
    });
    let (host, ending) = (call.clone(), Ending(mailbox));
    let command = std::thread::spawn(move || {
        let _ending = ending;
        mwu_cli::host::run(arguments, host)
    });
    let mut exception = None;
    loop {
        let served = match py.detach(|| requests.lock().expect("no wait panics").recv_timeout(TICK)) {
            Ok(Request::Done) => break,
            // Dropping a request tells its sender to stop.
            _ if exception.is_some() => continue,
            Ok(Request::Call(request)) => call.tick(py, &progress).and_then(|()| request(py)),
            Err(_) => call.tick(py, &progress),
        };
        if let Err(raised) = served {
            call.is_cancelled.store(true, Ordering::Relaxed);
            exception = Some(raised);
        }
    }
    let result = command.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    exception.map_or(Ok(()), Err)?;
    let table = result.map(|()| call.spool.finish()).map_err(raise)?;
    Ok((table, std::mem::take(&mut call.notes.lock().expect("no push panics"))))
}
